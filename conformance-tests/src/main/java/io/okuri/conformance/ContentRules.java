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

  static void bodies(Lab lab) {
    Map<String, byte[]> bodies =
        Map.of(
            "empty", new byte[0],
            "one-byte", new byte[1],
            "like-chunks", "5;chunk-signature=0\r\nhello\r\n0\r\n\r\n".getBytes(UTF_8),
            "like-gzip", HexFormat.of().parseHex("1f8b08000000000000034b040043beb7e801000000"),
            "compressible", Bodies.compressible(),
            "medium", Bodies.random((1 << 20) + 1),
            "large", Bodies.random(17 << 20));
    lab.crew()
        .forEach(
            List.copyOf(new TreeMap<>(bodies).entrySet()),
            entry -> {
              String key = entry.getKey();
              StoredObject written = lab.client(0).apply(Write.create(key, entry.getValue()));
              lab.expect(key, "a read", written, lab.client(1).read(key));
            });
  }

  static void ranges(Lab lab) {
    expectRanges(lab, "empty", new byte[0], new Range(0, 1), new Range(5, 5));
    expectRanges(
        lab,
        "object",
        Bodies.random(RANGED_SIZE),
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

  static void arrays(Lab lab) {
    Client client = lab.client(0);
    byte[] original = Bodies.small();
    byte[] given = original.clone();
    StoredObject first = client.apply(Write.create("key", given));
    lab.expect("key", "the array that was written", original, given);

    byte[] whole = client.get("key").body();
    Optional<byte[]> ranged = client.readRange("key", 0, original.length);
    client.replace("key", first);
    client.get("key");
    client.readRange("key", 0, original.length);
    lab.expect("key", "the array that was written, after later requests,", original, given);
    lab.expect("key", "the array of a read, after later requests,", original, whole);
    lab.expect("key", "the array of a range, after later requests,", original, ranged);
  }

  private static void expectRanges(Lab lab, String key, byte[] body, Range... ranges) {
    lab.client(0).apply(Write.create(key, body));
    for (Range range : ranges) {
      int from = (int) Math.min(range.offset(), body.length);
      int to = (int) Math.min(range.offset() + range.length(), body.length);
      lab.expect(
          key,
          "a read of " + range.length() + " bytes from " + range.offset(),
          Arrays.copyOfRange(body, from, to),
          lab.client(1).readRange(key, range.offset(), range.length()));
    }
  }
}
