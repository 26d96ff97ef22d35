package io.okuri.sqs.mapping;

import io.okuri.MessageQueue;
import io.okuri.QueueOptions;
import io.okuri.QueueSettings;
import io.okuri.QueueStats;
import io.okuri.sqs.protocol.QueueAddresses;
import io.okuri.sqs.protocol.SqsError;
import io.okuri.sqs.protocol.SqsErrorException;
import io.okuri.sqs.protocol.SqsLimits;
import io.okuri.sqs.protocol.SqsText;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Translates between SQS's queue attributes and okuri's settings. */
public final class QueueAttributes {
  public static final String FIFO = "FifoQueue";

  private static final String ALL = "All";
  private static final String ARN = "QueueArn";
  private static final String DELAY = "DelaySeconds";
  private static final String VISIBILITY = "VisibilityTimeout";
  private static final String SSE = "SqsManagedSseEnabled";
  static final String CREATED = "CreatedTimestamp";
  private static final String MODIFIED = "LastModifiedTimestamp";
  private static final Pattern DIGITS = Pattern.compile("[0-9]{1,9}");

  private static final Map<String, Function<QueueStats, Long>> COUNTS =
      Map.of(
          "ApproximateNumberOfMessages", QueueStats::ready,
          "ApproximateNumberOfMessagesNotVisible", QueueStats::inFlight,
          "ApproximateNumberOfMessagesDelayed", QueueStats::delayed);

  /** To accept one of these would promise a protection that nothing gives. */
  private static final Set<String> PROTECTIONS = Set.of("Policy", "KmsMasterKeyId");

  private static final Set<String> READABLE =
      Stream.of(
              Stream.of(
                  ALL,
                  ARN,
                  DELAY,
                  VISIBILITY,
                  CREATED,
                  MODIFIED,
                  FIFO,
                  SSE,
                  RedrivePolicy.ATTRIBUTE,
                  RedriveAllowPolicy.ATTRIBUTE),
              COUNTS.keySet().stream(),
              PROTECTIONS.stream(),
              TaggedAttribute.of(true).map(TaggedAttribute::sqsName))
          .flatMap(names -> names)
          .collect(Collectors.toUnmodifiableSet());

  private final boolean encrypted;

  /** {@code encrypted} says whether the store encrypts what it holds. */
  public QueueAttributes(boolean encrypted) {
    this.encrypted = encrypted;
  }

  public QueueOptions ofNewQueue(Map<String, String> attributes, boolean fifo) {
    QueueOptions base = stamped(CREATED, stamped(MODIFIED, QueueOptions.none()));
    QueueOptions options = apply(attributes, fifo, base.withFifo(fifo).withUnlimitedAttempts());
    requireScopeForThroughput(attributes, Optional.empty());
    return options;
  }

  public QueueOptions change(Map<String, String> attributes, QueueSettings settings) {
    QueueOptions options =
        apply(attributes, settings.fifo(), stamped(MODIFIED, QueueOptions.none()));
    requireScopeForThroughput(attributes, Optional.of(settings));
    return options;
  }

  private static void requireScopeForThroughput(
      Map<String, String> attributes, Optional<QueueSettings> before) {
    Predicate<TaggedAttribute> chosen =
        tagged -> tagged.isChosenIn(attributes, before.filter(tagged::isChosenIn).isPresent());
    boolean touched =
        Stream.of(TaggedAttribute.THROUGHPUT, TaggedAttribute.DEDUP_SCOPE)
            .map(TaggedAttribute::sqsName)
            .anyMatch(attributes::containsKey);
    if (touched
        && chosen.test(TaggedAttribute.THROUGHPUT)
        && !chosen.test(TaggedAttribute.DEDUP_SCOPE)) {
      throw invalid(
          TaggedAttribute.THROUGHPUT.sqsName(),
          "perQueue, unless DeduplicationScope is messageGroup");
    }
  }

  /** Adds to {@code options} what the attributes ask for. */
  private QueueOptions apply(Map<String, String> attributes, boolean fifo, QueueOptions options) {
    for (Map.Entry<String, String> attribute : attributes.entrySet()) {
      String name = attribute.getKey();
      String value = attribute.getValue();
      options =
          switch (name) {
            case DELAY -> options.withDelay(seconds(name, value, SqsLimits.DELAY));
            case VISIBILITY -> options.withVisibility(seconds(name, value, SqsLimits.VISIBILITY));
            case RedrivePolicy.ATTRIBUTE -> redrive(RedrivePolicy.in(attributes), options);
            case RedriveAllowPolicy.ATTRIBUTE -> RedriveAllowPolicy.set(value, options);
            case SSE -> encryption(!value.isEmpty() && flag(name, value), options);
            case FIFO -> sameType(value, fifo, options);
            default -> other(name, value, fifo, options);
          };
    }
    return options;
  }

  /** Whether setting the attributes would change nothing. */
  public boolean areMet(
      Map<String, String> attributes, QueueSettings settings, QueueAddresses addresses) {
    QueueSettings changed =
        apply(attributes, settings.fifo(), QueueOptions.none()).applyTo(settings);
    return describe(changed, addresses).equals(describe(settings, addresses));
  }

  /** Those of the named attributes that the queue has. Blocks. */
  public Map<String, String> read(
      List<String> names, MessageQueue queue, QueueAddresses addresses) {
    for (String name : names) {
      if (!READABLE.contains(name)) {
        throw unknown(name);
      }
    }
    Predicate<String> wanted = name -> names.contains(ALL) || names.contains(name);
    Map<String, String> attributes = describe(queue.admin().settings(), addresses);
    attributes.put(ARN, addresses.arn(queue.name()));
    if (COUNTS.keySet().stream().anyMatch(wanted)) {
      QueueStats stats = queue.stats();
      COUNTS.forEach((name, count) -> attributes.put(name, count.apply(stats).toString()));
    }
    attributes.keySet().removeIf(wanted.negate());
    return attributes;
  }

  public static boolean flag(String name, String value) {
    if (!value.equalsIgnoreCase("true") && !value.equalsIgnoreCase("false")) {
      throw invalid(name, "true or false");
    }
    return Boolean.parseBoolean(value);
  }

  static boolean isWithin(String number, long min, long max) {
    return DIGITS.matcher(number).matches()
        && Long.parseLong(number) >= min
        && Long.parseLong(number) <= max;
  }

  static SqsErrorException invalid(String name, String expected) {
    return SqsError.INVALID_ATTRIBUTE_VALUE.because(
        "Invalid value for the parameter " + name + ": it must be " + expected + ".");
  }

  private Map<String, String> describe(QueueSettings settings, QueueAddresses addresses) {
    Map<String, String> attributes = new TreeMap<>();
    attributes.put(DELAY, Long.toString(settings.delay().toSeconds()));
    attributes.put(VISIBILITY, Long.toString(settings.visibility().toSeconds()));
    if (settings.fifo()) {
      attributes.put(FIFO, "true");
    }
    RedrivePolicy.of(settings)
        .ifPresent(policy -> attributes.put(RedrivePolicy.ATTRIBUTE, policy.toJson(addresses)));
    RedriveAllowPolicy.of(settings)
        .ifPresent(policy -> attributes.put(RedriveAllowPolicy.ATTRIBUTE, policy.toJson()));
    attributes.put(
        SSE, Boolean.toString(encrypted && !settings.tags().containsKey(QueueTags.holding(SSE))));
    TaggedAttribute.of(settings.fifo())
        // SQS shows it only with a KMS key. Terraform waits to see any value but the default.
        .filter(tagged -> tagged != TaggedAttribute.KEY_REUSE || tagged.isChosenIn(settings))
        .forEach(tagged -> attributes.put(tagged.sqsName(), tagged.in(settings)));
    for (String stamp : List.of(CREATED, MODIFIED)) {
      attributes.computeIfAbsent(stamp, name -> settings.tags().get(QueueTags.holding(name)));
    }
    return attributes;
  }

  private static QueueOptions redrive(Optional<RedrivePolicy> policy, QueueOptions options) {
    return policy.map(set -> set.applyTo(options)).orElseGet(options::withUnlimitedAttempts);
  }

  /**
   * Turning it off changes only what is shown, so that a tool that declares queues sees no drift.
   */
  private QueueOptions encryption(boolean on, QueueOptions options) {
    if (on && !encrypted) {
      throw SqsError.UNSUPPORTED.because(
          "The gateway does not know that its store encrypts. If it does, start the gateway with --encrypted-store.");
    }
    return on
        ? options.withoutTag(QueueTags.holding(SSE))
        : options.withTag(QueueTags.holding(SSE), "false");
  }

  private static QueueOptions sameType(String value, boolean fifo, QueueOptions options) {
    if (!fifo) {
      throw unknown(FIFO);
    }
    if (!flag(FIFO, value)) {
      throw invalid(FIFO, "true, since a queue's type cannot change");
    }
    return options;
  }

  private static QueueOptions other(String name, String value, boolean fifo, QueueOptions options) {
    if (PROTECTIONS.contains(name)) {
      if (value.isEmpty() || value.equalsIgnoreCase("false")) {
        return options;
      }
      throw SqsError.UNSUPPORTED.because(
          "The attribute " + name + " is unsupported. Set access and encryption on the bucket.");
    }
    return TaggedAttribute.of(fifo)
        .filter(tagged -> tagged.sqsName().equals(name))
        .findAny()
        .orElseThrow(() -> unknown(name))
        .set(value, options);
  }

  private static Duration seconds(String name, String value, Duration max) {
    if (!isWithin(value, 0, max.toSeconds())) {
      throw invalid(name, "from 0 to " + max.toSeconds());
    }
    return Duration.ofSeconds(Long.parseLong(value));
  }

  private static QueueOptions stamped(String name, QueueOptions options) {
    return options.withTag(QueueTags.holding(name), Long.toString(Instant.now().getEpochSecond()));
  }

  private static SqsErrorException unknown(String name) {
    return SqsError.INVALID_ATTRIBUTE_NAME.because(
        "Unknown Attribute " + SqsText.quoted(name) + ".");
  }
}
