package io.okuri.engine.format;

import io.okuri.engine.value.Bytes;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;
import java.util.SplittableRandom;
import java.util.stream.Stream;

/** Damages bytes in the ways that find a parser's weak spots. */
final class Mutator {
  /** As varints: nothing, the edge of a byte, of an int and of a position, and an overlong one. */
  private static final List<byte[]> NUMBERS =
      Stream.of(
              "00",
              "7f",
              "8001",
              "ffffffff07",
              "8080808008",
              "ffffffffffffffff0f",
              "808080808080808010",
              "ffffffffffffffffffff01")
          .map(HexFormat.of()::parseHex)
          .toList();

  private final SplittableRandom random;

  Mutator(long seed) {
    this.random = new SplittableRandom(seed);
  }

  Bytes mutate(Bytes original) {
    byte[] bytes = original.copy();
    for (int left = 1 + random.nextInt(3); left > 0; left--) {
      bytes = mutate(bytes);
    }
    return Bytes.wrap(bytes);
  }

  private byte[] mutate(byte[] bytes) {
    int at = random.nextInt(bytes.length + 1);
    return switch (random.nextInt(8)) {
      case 0 -> Arrays.copyOf(bytes, at);
      case 1 -> splice(bytes, at, random.nextInt(9), noise(random.nextInt(9)));
      case 2 -> splice(bytes, at, 0, Arrays.copyOfRange(bytes, random.nextInt(at + 1), at));
      case 3, 4 ->
          splice(bytes, at, 1 + random.nextInt(9), NUMBERS.get(random.nextInt(NUMBERS.size())));
      case 5 -> splice(bytes, at, 1, NUMBERS.get(random.nextInt(NUMBERS.size())));
      default ->
          at == bytes.length
              ? noise(random.nextInt(64))
              : splice(bytes, at, 1, new byte[] {(byte) (bytes[at] ^ (1 << random.nextInt(8)))});
    };
  }

  private byte[] noise(int length) {
    byte[] noise = new byte[length];
    random.nextBytes(noise);
    return noise;
  }

  private static byte[] splice(byte[] bytes, int at, int removed, byte[] added) {
    int rest = Math.min(at + removed, bytes.length);
    return ByteBuffer.allocate(at + added.length + bytes.length - rest)
        .put(bytes, 0, at)
        .put(added)
        .put(bytes, rest, bytes.length - rest)
        .array();
  }
}
