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

  static void createOfExistingKey(RuleContext context) {
    context
        .threads()
        .forEach(
            SIZES,
            size -> {
              String key = "size-" + size;
              context.client(0).create(key);
              ConditionalWrite again = ConditionalWrite.create(key, SampleBodies.random(size));
              context.expect(key, "a second create", REFUSED, context.client(1).answer(again));
            });
  }

  static void staleReplace(RuleContext context) {
    context
        .threads()
        .forEach(
            SIZES,
            size -> {
              String key = "size-" + size;
              ConditionalWrite stale =
                  ConditionalWrite.replace(key, supersede(context, key), SampleBodies.random(size));
              context.expect(
                  key,
                  "a replace of the earlier version",
                  REFUSED,
                  context.client(0).answer(stale));
            });
  }

  static void refusalChangesNothing(RuleContext context) {
    context
        .threads()
        .forEach(
            List.of("create", "replace"),
            key -> {
              Version stale = supersede(context, key);
              StoredObject before = context.client(1).get(key);
              ConditionalWrite write =
                  key.equals("create")
                      ? ConditionalWrite.create(key, SampleBodies.small())
                      : ConditionalWrite.replace(key, stale, SampleBodies.small());
              context.expect(
                  key,
                  "a write whose condition is false",
                  REFUSED,
                  context.client(0).answer(write));
              context.expect(key, "a read after the refusal", before, context.client(2).read(key));
            });
  }

  static void currentReplace(RuleContext context) {
    RetryingClient writer = context.client(0);
    RetryingClient other = context.client(1);
    context
        .threads()
        .forEach(
            List.of("from-write", "from-read", "from-conditional-read"),
            key -> {
              Version first = writer.create(key).version();
              StoredObject written =
                  writer.apply(ConditionalWrite.replace(key, first, SampleBodies.compressible()));
              ReadResult learned =
                  switch (key) {
                    case "from-read" -> other.read(key);
                    case "from-conditional-read" -> other.readIfChanged(key, first);
                    default -> written;
                  };
              if (!(learned instanceof StoredObject current)) {
                throw context.violation(
                    key, "a read to give " + ReplyText.of(written), ReplyText.of(learned));
              }
              other.replace(key, current);
            });
  }

  /** One size and no pause beyond the store's own, to catch versions made of a size and a time. */
  static void distinctVersions(RuleContext context) {
    RetryingClient client = context.client(0);
    context
        .threads()
        .forEach(
            List.of("replaced", "created-again", "restored"),
            key -> {
              StoredObject first = client.create(key);
              switch (key) {
                case "replaced" -> {
                  StoredObject second = client.replace(key, first);
                  expectDistinct(context, key, first, second, client.replace(key, second));
                }
                case "created-again" -> {
                  client.delete(List.of(key));
                  expectDistinct(context, key, first, client.create(key));
                }
                default -> {
                  ConditionalWrite restore =
                      ConditionalWrite.replace(
                          key, client.replace(key, first).version(), first.body());
                  if (client.apply(restore).version().equals(first.version())) {
                    context.note("equal bytes get the same version");
                  }
                }
              }
            });
  }

  /**
   * Creates a key on one client, replaces it on another, and gives the version that is now stale.
   */
  private static Version supersede(RuleContext context, String key) {
    StoredObject first = context.client(0).create(key);
    context.client(1).replace(key, first);
    return first.version();
  }

  private static void expectDistinct(RuleContext context, String key, StoredObject... objects) {
    List<String> versions = Stream.of(objects).map(object -> object.version().token()).toList();
    if (Set.copyOf(versions).size() < versions.size()) {
      throw context.violation(key, "a different version for each body", ReplyText.some(versions));
    }
  }
}
