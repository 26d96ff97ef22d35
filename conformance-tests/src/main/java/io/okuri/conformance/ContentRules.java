package io.okuri.conformance;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.okuri.spi.StoredObject;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/** That bytes come back as they were written. */
final class ContentRules {
  private static final int RANGED_SIZE = 100_000;

  private record Range(long offset, int length) {}

  private ContentRules() {}

  static void bodies(RuleContext context) {
    Map<String, byte[]> bodies =
        Map.of(
            "empty", new byte[0],
            "one-byte", new byte[1],
            "like-chunks", "5;chunk-signature=0\r\nhello\r\n0\r\n\r\n".getBytes(UTF_8),
            "like-gzip", HexFormat.of().parseHex("1f8b08000000000000034b040043beb7e801000000"),
            "compressible", SampleBodies.compressible(),
            "medium", SampleBodies.random((1 << 20) + 1),
            "large", SampleBodies.random(17 << 20));
    context
        .threads()
        .forEach(
            List.copyOf(new TreeMap<>(bodies).entrySet()),
            entry -> {
              String key = entry.getKey();
              StoredObject written =
                  context.client(0).apply(ConditionalWrite.create(key, entry.getValue()));
              context.expect(key, "a read", written, context.client(1).read(key));
            });
  }

  static void ranges(RuleContext context) {
    expectRanges(context, "empty", new byte[0], new Range(0, 1), new Range(5, 5));
    expectRanges(
        context,
        "object",
        SampleBodies.random(RANGED_SIZE),
        new Range(0, 1),
        new Range(1, 1),
        new Range(4_095, 65_538),
        new Range(0, RANGED_SIZE),
        new Range(RANGED_SIZE - 1, 1),
        new Range(RANGED_SIZE - 10, 11),
        new Range(0, 1 << 20),
        new Range(RANGED_SIZE, 1),
        new Range(RANGED_SIZE + 1, 10),
        new Range((1L << 32) + 1, 10));
  }

  static void arrays(RuleContext context) {
    RetryingClient client = context.client(0);
    byte[] original = SampleBodies.small();
    byte[] given = original.clone();
    StoredObject first = client.apply(ConditionalWrite.create("key", given));
    context.expect("key", "the array that was written", original, given);

    byte[] whole = client.get("key").body();
    Optional<byte[]> ranged = client.readRange("key", 0, original.length);
    client.replace("key", first);
    client.get("key");
    client.readRange("key", 0, original.length);
    context.expect("key", "the array that was written, after later requests,", original, given);
    context.expect("key", "the array of a read, after later requests,", original, whole);
    context.expect("key", "the array of a range, after later requests,", original, ranged);
  }

  private static void expectRanges(RuleContext context, String key, byte[] body, Range... ranges) {
    context.client(0).apply(ConditionalWrite.create(key, body));
    for (Range range : ranges) {
      int from = (int) Math.min(range.offset(), body.length);
      int to = (int) Math.min(range.offset() + range.length(), body.length);
      context.expect(
          key,
          "a read of " + range.length() + " bytes from " + range.offset(),
          Arrays.copyOfRange(body, from, to),
          context.client(1).readRange(key, range.offset(), range.length()));
    }
  }
}
