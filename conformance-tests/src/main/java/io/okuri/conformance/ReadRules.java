package io.okuri.conformance;

import io.okuri.spi.ReadResult;
import io.okuri.spi.StoredObject;
import io.okuri.spi.Version;
import io.okuri.spi.WriteResult;
import java.util.List;
import java.util.stream.IntStream;

/** What reads give once a write or a delete has finished. */
final class ReadRules {
  private static final ReadResult ABSENT = new ReadResult.Absent();
  private static final List<String> KEYS =
      IntStream.rangeClosed(1, 8).mapToObj(n -> "key-" + n).toList();

  private ReadRules() {}

  /** Reads before each write too, which fills any cache that the store may have. */
  static void afterWrite(Lab lab) {
    Client writer = lab.client(0);
    lab.crew()
        .forEach(
            KEYS,
            key -> {
              expectEverywhere(lab, key, "before any write", ABSENT);
              StoredObject first = writer.create(key);
              expectEverywhere(lab, key, "after the create", first);
              expectEverywhere(lab, key, "after the replace", writer.replace(key, first));
            });
  }

  static void afterDelete(Lab lab) {
    lab.crew()
        .forEach(
            KEYS,
            name -> {
              String directory = name + "/";
              String key = directory + "object";
              StoredObject first = lab.client(0).create(key);
              expectEverywhere(lab, key, "after the create", first);
              lab.client(2).delete(List.of(key));
              expectEverywhere(lab, key, "after the delete", ABSENT);
              Client reader = lab.client(1);
              lab.expect(
                  key,
                  "a conditional read after the delete",
                  ABSENT,
                  reader.readIfChanged(key, first.version()));
              lab.expect(key, "a listing after the delete", List.of(), reader.keys(directory));
              expectEverywhere(lab, key, "after the second create", lab.client(0).create(key));
            });
  }

  static void conditional(Lab lab) {
    String key = "polled";
    Client poller = lab.client(1);
    StoredObject first = lab.client(0).create(key);
    expectUnchanged(lab, poller, key, first);
    StoredObject second = lab.client(0).replace(key, first);
    lab.expect(
        key,
        "a conditional read of the earlier version",
        second,
        poller.readIfChanged(key, first.version()));
    expectUnchanged(lab, poller, key, second);
  }

  static void absentKey(Lab lab) {
    Client client = lab.client(0);
    Version borrowed = client.create("here/key").version();
    for (String key : List.of("here/ke", "here/key2", "nowhere/key")) {
      expectEverywhere(lab, key, "of a key that was never written", ABSENT);
      lab.expect(key, "a conditional read", ABSENT, client.readIfChanged(key, borrowed));
    }
    if (client.answer(Write.replace("missing", borrowed, Bodies.small()))
        instanceof WriteResult.Applied) {
      lab.note("replacing an absent key writes it");
    }
  }

  private static void expectUnchanged(Lab lab, Client poller, String key, StoredObject current) {
    ReadResult found = poller.readIfChanged(key, current.version());
    if (!(found instanceof ReadResult.Unchanged)) {
      lab.expect(key, "a conditional read to say unchanged, or else", current, found);
      lab.note("a conditional read fetches an object that has not changed, so polling is slower");
    }
  }

  /** Reads whole and by range, on a client that did not write and on the one that did. */
  private static void expectEverywhere(Lab lab, String key, String when, ReadResult expected) {
    Object bytes = expected instanceof StoredObject object ? object.body() : expected;
    for (Client client : List.of(lab.client(1), lab.client(0))) {
      lab.expect(key, "a read " + when, expected, client.read(key));
      lab.expect(key, "a read by range " + when, bytes, client.readRange(key, 0, Bodies.SMALL));
    }
  }
}
