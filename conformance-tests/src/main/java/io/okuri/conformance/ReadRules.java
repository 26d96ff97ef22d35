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
  static void afterWrite(RuleContext context) {
    RetryingClient writer = context.client(0);
    context
        .threads()
        .forEach(
            KEYS,
            key -> {
              expectEverywhere(context, key, "before any write", ABSENT);
              StoredObject first = writer.create(key);
              expectEverywhere(context, key, "after the create", first);
              expectEverywhere(context, key, "after the replace", writer.replace(key, first));
            });
  }

  static void afterDelete(RuleContext context) {
    context
        .threads()
        .forEach(
            KEYS,
            name -> {
              String directory = name + "/";
              String key = directory + "object";
              StoredObject first = context.client(0).create(key);
              expectEverywhere(context, key, "after the create", first);
              context.client(2).delete(List.of(key));
              expectEverywhere(context, key, "after the delete", ABSENT);
              RetryingClient reader = context.client(1);
              context.expect(
                  key,
                  "a conditional read after the delete",
                  ABSENT,
                  reader.readIfChanged(key, first.version()));
              context.expect(key, "a listing after the delete", List.of(), reader.keys(directory));
              expectEverywhere(
                  context, key, "after the second create", context.client(0).create(key));
            });
  }

  static void conditional(RuleContext context) {
    String key = "polled";
    RetryingClient poller = context.client(1);
    StoredObject first = context.client(0).create(key);
    expectUnchanged(context, poller, key, first);
    StoredObject second = context.client(0).replace(key, first);
    context.expect(
        key,
        "a conditional read of the earlier version",
        second,
        poller.readIfChanged(key, first.version()));
    expectUnchanged(context, poller, key, second);
  }

  static void absentKey(RuleContext context) {
    RetryingClient client = context.client(0);
    Version borrowed = client.create("here/key").version();
    for (String key : List.of("here/ke", "here/key2", "nowhere/key")) {
      expectEverywhere(context, key, "of a key that was never written", ABSENT);
      context.expect(key, "a conditional read", ABSENT, client.readIfChanged(key, borrowed));
    }
    if (client.answer(ConditionalWrite.replace("missing", borrowed, SampleBodies.small()))
        instanceof WriteResult.Applied) {
      context.note("replacing an absent key writes it");
    }
  }

  private static void expectUnchanged(
      RuleContext context, RetryingClient poller, String key, StoredObject current) {
    ReadResult found = poller.readIfChanged(key, current.version());
    if (!(found instanceof ReadResult.Unchanged)) {
      context.expect(key, "a conditional read to say unchanged, or else", current, found);
      context.note(
          "a conditional read fetches an object that has not changed, so polling is slower");
    }
  }

  /** Reads whole and by range, on a client that did not write and on the one that did. */
  private static void expectEverywhere(
      RuleContext context, String key, String when, ReadResult expected) {
    Object bytes = expected instanceof StoredObject object ? object.body() : expected;
    for (RetryingClient client : List.of(context.client(1), context.client(0))) {
      context.expect(key, "a read " + when, expected, client.read(key));
      context.expect(
          key, "a read by range " + when, bytes, client.readRange(key, 0, SampleBodies.SMALL));
    }
  }
}
