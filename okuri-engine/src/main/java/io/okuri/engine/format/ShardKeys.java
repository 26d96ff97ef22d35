package io.okuri.engine.format;

import io.okuri.QueueName;
import io.okuri.engine.value.ObjectId;
import java.util.HexFormat;
import java.util.Locale;
import java.util.Optional;
import java.util.UUID;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The keys of one shard's objects. */
public record ShardKeys(QueueName queue, int shard) {
  /** Manifests have a prefix of their own, so that listing queues does not list their segments. */
  public static final String MANIFESTS = "manifests/";

  private static final Pattern ROOT = Pattern.compile(MANIFESTS + "([^/]+)/0\\.0");
  private static final String BELOW_64 = "([1-5]?[0-9]|6[0-3])";
  private static final Pattern SLOT =
      Pattern.compile(MANIFESTS + "[^/]+/" + BELOW_64 + "\\." + BELOW_64);
  private static final Pattern DATA = Pattern.compile("data/[^/]+/" + BELOW_64 + "(-results)?/.*");
  private static final Pattern OBJECT =
      Pattern.compile("(0|[1-9][0-9]{0,17})-([0-9a-f]{16})([0-9a-f]{16})\\.([a-z]+)");

  /** The queue whose first manifest slot this is, if it is one. */
  public static Optional<QueueName> queueOf(String key) {
    Matcher root = ROOT.matcher(key);
    try {
      return root.matches() ? Optional.of(new QueueName(root.group(1))) : Optional.empty();
    } catch (IllegalArgumentException notOurs) {
      return Optional.empty();
    }
  }

  /** The prefix of the manifests of every shard that a name has ever had. */
  public static String manifestsOf(QueueName queue) {
    return MANIFESTS + queue + "/";
  }

  /** The prefix of the other objects of every shard. */
  public static String objectsOf(QueueName queue) {
    return "data/" + queue + "/";
  }

  /** The shard of a queue that would have written a key, if any would. */
  public static Optional<ShardKeys> ownerOf(QueueName queue, String key) {
    return Stream.of(SLOT.matcher(key), DATA.matcher(key))
        .filter(Matcher::matches)
        .map(match -> new ShardKeys(queue, Integer.parseInt(match.group(1))))
        .filter(keys -> keys.slotOf(key).isPresent() || keys.parse(key).isPresent())
        .findFirst();
  }

  /** The slot of this shard's ring that a key is, if it is one. */
  public Optional<Integer> slotOf(String key) {
    Matcher slot = SLOT.matcher(key);
    return slot.matches()
        ? Optional.of(Integer.parseInt(slot.group(2))).filter(n -> manifest(n).equals(key))
        : Optional.empty();
  }

  public static boolean isLease(String key) {
    return key.endsWith("." + suffix(ObjectId.Kind.LEASE));
  }

  public String manifest(int slot) {
    return manifestsOf(queue) + shard + "." + slot;
  }

  public String objects() {
    return objectsOf(queue) + shard + "/";
  }

  /** Uploads of results have a prefix of their own, so that a sweep need not list them all. */
  public String results() {
    return objectsOf(queue) + shard + "-results/";
  }

  public String results(long epoch) {
    return results() + epoch + "/";
  }

  public String of(ObjectId object) {
    HexFormat hex = HexFormat.of();
    return (object.kind() == ObjectId.Kind.RESULTS ? results(object.epoch()) : objects())
        + object.epoch()
        + "-"
        + hex.toHexDigits(object.id().getMostSignificantBits())
        + hex.toHexDigits(object.id().getLeastSignificantBits())
        + "."
        + suffix(object.kind());
  }

  /** The object at a key, or nothing if this shard would never have written such a key. */
  public Optional<ObjectId> parse(String key) {
    Matcher name = OBJECT.matcher(key.substring(key.lastIndexOf('/') + 1));
    if (!name.matches()) {
      return Optional.empty();
    }
    UUID id =
        new UUID(
            HexFormat.fromHexDigitsToLong(name.group(2)),
            HexFormat.fromHexDigitsToLong(name.group(3)));
    return Stream.of(ObjectId.Kind.values())
        .filter(kind -> suffix(kind).equals(name.group(4)))
        .findFirst()
        .map(kind -> new ObjectId(kind, Long.parseLong(name.group(1)), id))
        .filter(object -> of(object).equals(key));
  }

  @Override
  public String toString() {
    return "queue " + queue + ", shard " + shard;
  }

  private static String suffix(ObjectId.Kind kind) {
    return kind.name().toLowerCase(Locale.ROOT);
  }
}
