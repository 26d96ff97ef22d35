package io.okuri.sqs.mapping;

import io.okuri.QueueOptions;
import io.okuri.QueueSettings;
import io.okuri.sqs.protocol.SqsLimits;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Stream;

/** The queue attributes for which okuri has no setting. Each is kept in a reserved tag. */
public enum TaggedAttribute {
  MAX_SIZE("MaximumMessageSize", 1_024, SqsLimits.MESSAGE_BYTES, SqsLimits.MESSAGE_BYTES),
  WAIT("ReceiveMessageWaitTimeSeconds", 0, SqsLimits.WAIT.toSeconds(), 0),
  CONTENT_DEDUP("ContentBasedDeduplication", "false", "true"),
  DEDUP_SCOPE("DeduplicationScope", "queue", "messageGroup"),

  RETENTION("MessageRetentionPeriod", 60, 1_209_600, 345_600),
  // These have no effect. They are kept so that a tool that declares queues sees no drift.
  KEY_REUSE("KmsDataKeyReusePeriodSeconds", 60, 86_400, 300),
  THROUGHPUT("FifoThroughputLimit", "perQueue", "perMessageGroupId");

  private final String sqsName;
  private final String fallback;
  private final String expected;
  private final boolean fifoOnly;

  @SuppressWarnings("ImmutableEnumChecker") // Each is a pure function.
  private final Function<String, Optional<String>> normalize;

  TaggedAttribute(String sqsName, long min, long max, long fallback) {
    this.sqsName = sqsName;
    this.fallback = Long.toString(fallback);
    this.expected = "from " + min + " to " + max;
    this.fifoOnly = false;
    this.normalize =
        value ->
            QueueAttributes.isWithin(value, min, max)
                ? Optional.of(Long.toString(Long.parseLong(value)))
                : Optional.empty();
  }

  /** A choice of two, which only a FIFO queue has. */
  TaggedAttribute(String sqsName, String fallback, String other) {
    this.sqsName = sqsName;
    this.fallback = fallback;
    this.expected = fallback + " or " + other;
    this.fifoOnly = true;
    this.normalize = value -> Stream.of(fallback, other).filter(value::equalsIgnoreCase).findAny();
  }

  static Stream<TaggedAttribute> of(boolean fifo) {
    return Stream.of(values()).filter(attribute -> fifo || !attribute.fifoOnly);
  }

  String sqsName() {
    return sqsName;
  }

  /** Anyone can write a tag through okuri's own API, so a bad value reads as the default. */
  String in(QueueSettings settings) {
    return Optional.ofNullable(settings.tags().get(QueueTags.holding(sqsName)))
        .flatMap(normalize)
        .orElse(fallback);
  }

  public int numberIn(QueueSettings settings) {
    return Integer.parseInt(in(settings));
  }

  boolean isChosenIn(QueueSettings settings) {
    return !in(settings).equals(fallback);
  }

  /** Whether a request's value for it, or else {@code otherwise}, differs from the default. */
  boolean isChosenIn(Map<String, String> given, boolean otherwise) {
    return given.containsKey(sqsName) ? !fallback.equalsIgnoreCase(given.get(sqsName)) : otherwise;
  }

  QueueOptions set(String value, QueueOptions options) {
    return options.withTag(
        QueueTags.holding(sqsName),
        normalize.apply(value).orElseThrow(() -> QueueAttributes.invalid(sqsName, expected)));
  }
}
