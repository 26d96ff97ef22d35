package io.okuri.sqs.mapping;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.okuri.QueueName;
import io.okuri.QueueOptions;
import io.okuri.QueueSettings;
import io.okuri.sqs.protocol.Fields;
import io.okuri.sqs.protocol.Json;
import io.okuri.sqs.protocol.QueueAddresses;
import io.okuri.sqs.protocol.SqsError;
import io.okuri.sqs.protocol.SqsErrorException;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;

/** Which queues may name a queue as their dead-letter queue. It is kept in a reserved tag. */
record RedriveAllowPolicy(String permission, List<String> sourceArns) {
  static final String ATTRIBUTE = "RedriveAllowPolicy";

  private static final String TAG = QueueTags.holding(ATTRIBUTE);
  private static final String PERMISSION = "redrivePermission";
  private static final String SOURCES = "sourceQueueArns";
  private static final String ALLOW_ALL = "allowAll";
  private static final String BY_QUEUE = "byQueue";
  private static final int MAX_SOURCES = 10;

  /** Anyone can write a tag through okuri's own API, so a bad value reads as no policy. */
  static Optional<RedriveAllowPolicy> of(QueueSettings settings) {
    try {
      return Optional.ofNullable(settings.tags().get(TAG)).map(RedriveAllowPolicy::parse);
    } catch (SqsErrorException notOurs) {
      return Optional.empty();
    }
  }

  /** An empty value removes the policy. */
  static QueueOptions set(String json, QueueOptions options) {
    return json.isEmpty() ? options.withoutTag(TAG) : options.withTag(TAG, parse(json).toJson());
  }

  boolean allows(QueueName source) {
    return permission.equals(ALLOW_ALL)
        || sourceArns.stream().map(QueueAddresses::inArn).anyMatch(Optional.of(source)::equals);
  }

  String toJson() {
    Map<String, Object> json = new TreeMap<>(Map.of(PERMISSION, permission));
    if (!sourceArns.isEmpty()) {
      json.put(SOURCES, sourceArns);
    }
    return Json.text(json);
  }

  private static RedriveAllowPolicy parse(String json) {
    RedriveAllowPolicy policy =
        read(json)
            .filter(read -> Set.of(ALLOW_ALL, "denyAll", BY_QUEUE).contains(read.permission))
            .orElseThrow(
                () ->
                    QueueAttributes.invalid(
                        ATTRIBUTE,
                        "a JSON object whose " + PERMISSION + " is allowAll, denyAll or byQueue"));
    if (policy.permission.equals(BY_QUEUE) == policy.sourceArns.isEmpty()
        || policy.sourceArns.size() > MAX_SOURCES
        || policy.sourceArns.stream().map(QueueAddresses::inArn).anyMatch(Optional::isEmpty)) {
      throw SqsError.INVALID_PARAMETER.because(
          "The RedriveAllowPolicy is invalid: byQueue needs 1 to 10 queues' ARNs in "
              + SOURCES
              + ", and the other permissions take none.");
    }
    return policy;
  }

  private static Optional<RedriveAllowPolicy> read(String json) {
    try {
      Fields fields = Json.parse(json.getBytes(UTF_8));
      return Set.of(PERMISSION, SOURCES).containsAll(fields.names())
          ? Optional.of(new RedriveAllowPolicy(fields.text(PERMISSION), fields.texts(SOURCES)))
          : Optional.empty();
    } catch (SqsErrorException malformed) {
      return Optional.empty();
    }
  }
}
