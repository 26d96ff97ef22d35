package io.okuri.conformance;

import io.okuri.Durations;
import io.okuri.Finding;
import io.okuri.StoreException;
import io.okuri.spi.StoreDescription;
import io.okuri.spi.StoredObject;
import io.okuri.spi.Version;
import io.okuri.spi.WriteResult;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;

/** A client as a whole: its threads, its limits, its end and what it says of itself. */
final class ClientRules {
  private static final int PACED_KEYS = 4;
  private static final int PACED_WRITES = 3;

  private ClientRules() {}

  static void threads(RuleContext context) {
    RetryingClient shared = context.client(0);
    context
        .threads()
        .forEach(
            IntStream.range(0, 64).mapToObj(n -> "shared/" + n).toList(),
            key -> {
              StoredObject written = shared.create(key);
              context.expect(key, "a read", written, shared.read(key));
              context.expect(
                  key,
                  "a read by range",
                  written.body(),
                  shared.readRange(key, 0, SampleBodies.SMALL));
            });
  }

  static void limits(RuleContext context) {
    Duration interval = context.client(0).store().limits().writeInterval();
    List<String> keys = IntStream.range(0, PACED_KEYS).mapToObj(n -> "paced-" + n).toList();
    int throttled =
        context.threads().map(keys, key -> throttledWrites(context, key)).stream()
            .mapToInt(n -> n)
            .sum();
    int writes = PACED_KEYS * PACED_WRITES;
    // Any store may throttle now and then, for reasons of its own.
    if (throttled > writes / 2) {
      throw context.violation(
          keys.get(0),
          "writes to one key to be taken " + Durations.format(interval) + " apart, as declared",
          throttled + " of " + writes + " throttled");
    }
    if (throttled > 0) {
      context.note("some writes were throttled, though they kept to the declared interval");
    }
    for (RetryingClient client : List.of(context.client(0), context.client(1))) {
      Duration now = client.store().limits().writeInterval();
      if (!now.equals(interval)) {
        throw context.violation(
            "a write interval of " + Durations.format(interval) + " throughout",
            Durations.format(now));
      }
    }
  }

  static void closing(RuleContext context) {
    RetryingClient leaving = context.newClient();
    StoredObject written;
    try {
      written = leaving.create("key");
    } finally {
      leaving.store().close();
    }
    leaving.store().close();
    context.expect("key", "a read by another client", written, context.client(0).read("key"));
    RetryingClient arriving = context.newClient();
    try {
      context.expect("key", "a read by a client opened later", written, arriving.read("key"));
    } finally {
      arriving.store().close();
    }
  }

  static void description(RuleContext context) {
    StoreDescription description = context.client(0).describe();
    if (description.server().isBlank()) {
      throw context.violation("the name of a server", "none");
    }
    for (Finding finding : description.findings()) {
      String text = finding.subject() + ": " + finding.detail();
      switch (finding.severity()) {
        case FAILURE -> throw context.violation("no setting that is unsafe for a queue", text);
        case WARNING -> context.note(text);
        case UNSEEN -> context.note("not seen: " + text);
        case OK -> {}
      }
    }
  }

  /** Replaces a key as fast as the store says that it may, and counts the first tries throttled. */
  private static int throttledWrites(RuleContext context, String key) {
    RetryingClient client = context.client(0);
    Version version = client.create(key).version();
    int throttled = 0;
    for (int i = 0; i < PACED_WRITES; i++) {
      ConditionalWrite write = ConditionalWrite.replace(key, version, SampleBodies.small());
      client.awaitTurn(key);
      WriteResult result;
      try {
        result = client.sendNow(write);
      } catch (StoreException e) {
        result = new WriteResult.Unknown(e);
      }
      if (result instanceof WriteResult.Unknown unknown
          && unknown.cause().kind() == StoreException.Kind.THROTTLED) {
        throttled++;
      }
      version =
          result instanceof WriteResult.Applied applied
              ? applied.version()
              : client.apply(write).version();
    }
    return throttled;
  }
}
