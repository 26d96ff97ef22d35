package io.okuri.conformance;

import io.okuri.spi.ReadResult;
import io.okuri.spi.StoredObject;
import io.okuri.spi.Version;
import io.okuri.spi.WriteResult;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/** Conditional writes, one at a time. */
final class WriteRules {
  private static final WriteResult REFUSED = new WriteResult.Refused();

  /** Small, and as large as a manifest gets: an SDK may take another path for that. */
  private static final List<Integer> SIZES = List.of(64, 1 << 20);

  private WriteRules() {}

  static void createOfExistingKey(Lab lab) {
    lab.crew()
        .forEach(
            SIZES,
            size -> {
              String key = "size-" + size;
              lab.client(0).create(key);
              Write again = Write.create(key, Bodies.random(size));
              lab.expect(key, "a second create", REFUSED, lab.client(1).answer(again));
            });
  }

  static void staleReplace(Lab lab) {
    lab.crew()
        .forEach(
            SIZES,
            size -> {
              String key = "size-" + size;
              Write stale = Write.replace(key, supersede(lab, key), Bodies.random(size));
              lab.expect(
                  key, "a replace of the earlier version", REFUSED, lab.client(0).answer(stale));
            });
  }

  static void refusalChangesNothing(Lab lab) {
    lab.crew()
        .forEach(
            List.of("create", "replace"),
            key -> {
              Version stale = supersede(lab, key);
              StoredObject before = lab.client(1).get(key);
              Write write =
                  key.equals("create")
                      ? Write.create(key, Bodies.small())
                      : Write.replace(key, stale, Bodies.small());
              lab.expect(
                  key, "a write whose condition is false", REFUSED, lab.client(0).answer(write));
              lab.expect(key, "a read after the refusal", before, lab.client(2).read(key));
            });
  }

  static void currentReplace(Lab lab) {
    Client writer = lab.client(0);
    Client other = lab.client(1);
    lab.crew()
        .forEach(
            List.of("from-write", "from-read", "from-conditional-read"),
            key -> {
              Version first = writer.create(key).version();
              StoredObject written = writer.apply(Write.replace(key, first, Bodies.compressible()));
              ReadResult learned =
                  switch (key) {
                    case "from-read" -> other.read(key);
                    case "from-conditional-read" -> other.readIfChanged(key, first);
                    default -> written;
                  };
              if (!(learned instanceof StoredObject current)) {
                throw lab.violation(key, "a read to give " + Words.of(written), Words.of(learned));
              }
              other.replace(key, current);
            });
  }

  /** One size and no pause beyond the store's own, to catch versions made of a size and a time. */
  static void distinctVersions(Lab lab) {
    Client client = lab.client(0);
    lab.crew()
        .forEach(
            List.of("replaced", "created-again", "restored"),
            key -> {
              StoredObject first = client.create(key);
              switch (key) {
                case "replaced" -> {
                  StoredObject second = client.replace(key, first);
                  expectDistinct(lab, key, first, second, client.replace(key, second));
                }
                case "created-again" -> {
                  client.delete(List.of(key));
                  expectDistinct(lab, key, first, client.create(key));
                }
                default -> {
                  Write restore =
                      Write.replace(key, client.replace(key, first).version(), first.body());
                  if (client.apply(restore).version().equals(first.version())) {
                    lab.note("equal bytes get the same version");
                  }
                }
              }
            });
  }

  /**
   * Creates a key on one client, replaces it on another, and gives the version that is now stale.
   */
  private static Version supersede(Lab lab, String key) {
    StoredObject first = lab.client(0).create(key);
    lab.client(1).replace(key, first);
    return first.version();
  }

  private static void expectDistinct(Lab lab, String key, StoredObject... objects) {
    List<String> versions = Stream.of(objects).map(object -> object.version().token()).toList();
    if (Set.copyOf(versions).size() < versions.size()) {
      throw lab.violation(key, "a different version for each body", Words.some(versions));
    }
  }
}
