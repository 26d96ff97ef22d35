package io.okuri.engine.lane;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;

/** The first 128 bits of a SHA-256: too many for two names to share by chance or by design. */
public record KeyDigest(long high, long low) implements Comparable<KeyDigest> {
  public static KeyDigest ofGroup(String group) {
    return of("group", group);
  }

  public static KeyDigest ofTenant(String tenant) {
    return of("tenant", tenant);
  }

  /** The dedup key that a user gave, within a scope such as its group. */
  public static KeyDigest ofKey(String scope, String key) {
    return of("key", scope, key);
  }

  /** The dedup key of a move, which no user's key can equal. */
  public static KeyDigest ofMove(MessageRecord arriving) {
    return of("move", arriving.id().toString(), Long.toString(arriving.moves()));
  }

  /** Bits for the id of a schedule's run, which no other commit or run has. */
  public static KeyDigest ofRun(long writer, long token) {
    return of("run", Long.toString(writer), Long.toString(token));
  }

  /** The top 32 bits, which sort as the whole does. */
  public int prefix() {
    return (int) (high >> Integer.SIZE);
  }

  public int shard(int shards) {
    return Math.floorMod(low, shards);
  }

  /** What stands for a group in indexes and holds. Groups that collide are ordered as one. */
  public long asGroup() {
    return low == DeliveryMetadata.NO_GROUP ? high : low;
  }

  @Override
  public int compareTo(KeyDigest other) {
    return high != other.high ? Long.compare(high, other.high) : Long.compare(low, other.low);
  }

  private static KeyDigest of(String... parts) {
    try {
      MessageDigest sha = MessageDigest.getInstance("SHA-256");
      for (String part : parts) {
        byte[] bytes = part.getBytes(UTF_8);
        sha.update(ByteBuffer.allocate(Integer.BYTES).putInt(bytes.length).array());
        sha.update(bytes);
      }
      ByteBuffer hash = ByteBuffer.wrap(sha.digest());
      return new KeyDigest(hash.getLong(), hash.getLong());
    } catch (NoSuchAlgorithmException e) {
      throw new AssertionError("every JDK has SHA-256", e);
    }
  }
}
