package io.okuri.engine.manifest;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.okuri.Durations;
import io.okuri.QueueName;
import io.okuri.QueueOptions;
import io.okuri.QueueSettings;
import io.okuri.Rate;
import io.okuri.SettingsConflictException;
import io.okuri.engine.value.Bytes;
import io.okuri.engine.value.Formats;
import java.time.Duration;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalInt;
import java.util.stream.Collectors;

/** The defaults of a queue's settings, and how options bear on them. */
public final class SettingsRules {

  private static final String DEAD_SUFFIX = "-dlq";

  private static final String UNLIMITED = "unlimited";

  private SettingsRules() {}

  /** The settings of a new queue, in format 1 unless the options choose one. */
  public static QueueSettings of(QueueName name, QueueOptions options) {
    QueueSettings defaults =
        new QueueSettings(
            false,
            1,
            Duration.ofSeconds(30),
            isNamedForDeadLetters(name) ? OptionalInt.empty() : OptionalInt.of(10),
            deadLetterQueueOf(name),
            Duration.ofMinutes(5),
            Duration.ZERO,
            Map.of(),
            false);
    return apply(name, options, defaults);
  }

  /** The settings of an existing queue, with what may be changed changed. */
  public static QueueSettings changed(QueueName name, QueueOptions options, QueueSettings old) {
    QueueSettings asked = apply(name, options, old);
    requireFormat(name, asked, old);
    if (asked.shards() != old.shards()) {
      throw new SettingsConflictException(
          "the number of shards of %s is fixed at %d, since keys and groups are spread by it. Create"
                  .formatted(name, old.shards())
              + " another queue, and redrive to that");
    }
    if (asked.fifo() != old.fifo()) {
      throw new SettingsConflictException(
          "whether " + name + " is FIFO was fixed when it was created. Create another queue");
    }
    return asked;
  }

  public static boolean choosesFormat(QueueName name, QueueOptions options) {
    QueueSettings fromOldest = of(name, options);
    return options.applyTo(fromOldest.withFormat(Formats.NEWEST)).format() == fromOldest.format();
  }

  /** Whether a queue's dead-letter queue is its own by name, and not one that others may share. */
  public static boolean hasDefaultDeadLetterQueue(QueueName name, QueueSettings settings) {
    return settings.deadLetterQueue().equals(deadLetterQueueOf(name));
  }

  /** The queue whose default dead-letter queue has this name, unless its name was shortened. */
  public static Optional<QueueName> sourceOf(QueueName name) {
    int stem = name.value().length() - DEAD_SUFFIX.length();
    return isNamedForDeadLetters(name) && stem > 0
        ? Optional.of(new QueueName(name.value().substring(0, stem)))
        : Optional.empty();
  }

  /** Refuses options that ask for something other than the queue has. */
  public static void requireMet(QueueName name, QueueOptions options, QueueSettings actual) {
    if (options.applyTo(actual).format() < actual.format()) {
      // Said first, since the queue may have settings that the older format could not.
      throw new SettingsConflictException(
          "the queue %s exists with format %d, not %d"
              .formatted(name, actual.format(), options.applyTo(actual).format()));
    }
    requireFormat(name, apply(name, options, actual), actual);
    Map<String, Object> asked = describe(apply(name, options, actual));
    String differences =
        describe(actual).entrySet().stream()
            .filter(has -> !has.getValue().equals(asked.get(has.getKey())))
            .map(has -> has.getKey() + " " + has.getValue() + ", not " + asked.get(has.getKey()))
            .collect(Collectors.joining("; "));
    if (!differences.isEmpty()) {
      throw new SettingsConflictException("the queue " + name + " exists with " + differences);
    }
  }

  /** Each setting by name, as a person would write it. */
  public static Map<String, Object> describe(QueueSettings settings) {

    Map<String, Object> shown = new LinkedHashMap<>();
    shown.put("fifo", settings.fifo());
    shown.put("shards", settings.shards());
    shown.put("visibility", Durations.format(settings.visibility()));
    shown.put("maxAttempts", limit(settings.maxAttempts()));
    shown.put("deadLetterQueue", settings.deadLetterQueue().value());
    shown.put("dedupWindow", Durations.format(settings.dedupWindow()));
    shown.put("delay", Durations.format(settings.delay()));
    shown.put("maxInFlight", limit(settings.maxInFlight()));
    shown.put("maxInFlightPerTenant", limit(settings.maxInFlightPerTenant()));
    shown.put("rate", settings.rate().map(Rate::toString).orElse(UNLIMITED));
    shown.put("keep", settings.keep().map(Durations::format).orElse("none"));
    shown.put("expireAfter", settings.expireAfter().map(Durations::format).orElse("never"));
    shown.put("dropExpired", settings.dropExpired());
    shown.put("tags", settings.tags());
    shown.put("paused", settings.paused());
    shown.put("format", settings.format());
    return shown;
  }

  /** Whether a message that has been delivered this often gets no further attempt. */
  public static boolean exhausts(int attempts, QueueSettings settings) {
    return settings.maxAttempts().isPresent() && attempts >= settings.maxAttempts().getAsInt();
  }

  public static boolean hasLimits(QueueSettings settings) {
    return limitsInFlight(settings) || settings.rate().isPresent();
  }

  /** Whether a settlement may be what another message is waiting for. */
  public static boolean limitsInFlight(QueueSettings settings) {
    return settings.maxInFlight().isPresent() || settings.maxInFlightPerTenant().isPresent();
  }

  /** Without all that format 1 cannot store. */
  public static QueueSettings inFormat1(QueueSettings settings) {
    return QueueOptions.none()
        .withUnlimitedInFlight()
        .withUnlimitedInFlightPerTenant()
        .withUnlimitedRate()
        .withoutKeep()
        .withoutExpireAfter()
        .withDropExpired(false)
        .applyTo(settings.withFormat(1));
  }

  /** What to call a setting that format 1 cannot store, if there is one. */
  public static Optional<String> beyondFormat1(QueueSettings settings) {
    if (hasLimits(settings)) {
      return Optional.of("a limit");
    } else if (settings.keep().isPresent()) {
      return Optional.of("keeping records");
    }
    return settings.expireAfter().isPresent() || settings.dropExpired()
        ? Optional.of("an expiry")
        : Optional.empty();
  }

  /** Refuses something that the queue's format is too old for. */
  public static void requireFormat2(QueueName name, QueueSettings actual, String what) {
    if (actual.format() < Formats.V2) {
      throw new SettingsConflictException(
          "%s has format %d, and %s needs format %d. Once no older release uses it, run 'okuri upgrade %s --yes'"
              .formatted(name, actual.format(), what, Formats.V2, name));
    }
  }

  private static Object limit(OptionalInt max) {
    return max.isPresent() ? max.getAsInt() : UNLIMITED;
  }

  private static void requireFormat(QueueName name, QueueSettings asked, QueueSettings actual) {
    if (asked.format() > actual.format()) {
      requireFormat2(name, actual, beyondFormat1(asked).orElse("what was asked for"));
    }
    if (asked.format() < actual.format()) {
      throw new SettingsConflictException(
          "%s has format %d, and cannot go back to %d. Leave the format out, or run 'okuri create OTHER --format %<d' and move the messages, once they are ready, with 'okuri redrive %s --to OTHER'"
              .formatted(name, actual.format(), asked.format(), name));
    }
  }

  private static boolean isNamedForDeadLetters(QueueName name) {
    return name.value().endsWith(DEAD_SUFFIX);
  }

  /** Settings with options applied, whether or not an existing queue could change them. */
  public static QueueSettings apply(QueueName name, QueueOptions options, QueueSettings base) {
    QueueSettings settings = options.applyTo(base);
    if (settings.deadLetterQueue().equals(name)) {
      throw new IllegalArgumentException(name + " cannot be its own dead-letter queue");
    }
    Optional<String> newer = beyondFormat1(settings);
    if (newer.isEmpty()) {
      return settings;
    }
    if (hasLimits(settings) && settings.shards() > 1) {
      throw new IllegalArgumentException(
          "a limit needs a queue with one shard, since shards do not see each other's claims. %s has %d"
              .formatted(name, settings.shards()));
    }
    if (settings.fifo() && settings.maxInFlightPerTenant().isPresent()) {
      throw new IllegalArgumentException(
          name
              + " is a FIFO queue, which takes turns between groups, and has no limit for each tenant");
    }
    if (options.applyTo(base.withFormat(Formats.V2)).format() < Formats.V2) {
      throw new IllegalArgumentException(newer.get() + " needs format 2, so leave the format out");
    }
    return settings.withFormat(Formats.V2);
  }

  /** A name that leaves no room for the suffix has its end replaced by a checksum. */
  private static QueueName deadLetterQueueOf(QueueName name) {
    String stem = name.value();
    int room = QueueName.MAX_LENGTH - DEAD_SUFFIX.length();
    if (stem.length() > room) {
      String mark = HexFormat.of().toHexDigits(Bytes.wrap(stem.getBytes(US_ASCII)).checksum());
      stem = stem.substring(0, room - mark.length()) + mark;
    }
    return new QueueName(stem + DEAD_SUFFIX);
  }
}
