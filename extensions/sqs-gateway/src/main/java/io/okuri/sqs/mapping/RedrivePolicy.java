package io.okuri.sqs.mapping;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.okuri.Okuri;
import io.okuri.QueueName;
import io.okuri.QueueNotFoundException;
import io.okuri.QueueOptions;
import io.okuri.QueueSettings;
import io.okuri.sqs.protocol.Fields;
import io.okuri.sqs.protocol.Json;
import io.okuri.sqs.protocol.QueueAddresses;
import io.okuri.sqs.protocol.SqsError;
import io.okuri.sqs.protocol.SqsErrorException;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;

/** SQS's name for a queue's dead-letter queue together with its limit on attempts. */
public record RedrivePolicy(QueueName target, int maxReceiveCount) {
  static final String ATTRIBUTE = "RedrivePolicy";

  private static final String TARGET = "deadLetterTargetArn";
  private static final String COUNT = "maxReceiveCount";

  public static Optional<RedrivePolicy> of(QueueSettings settings) {
    return settings.maxAttempts().stream()
        .mapToObj(max -> new RedrivePolicy(settings.deadLetterQueue(), max))
        .findAny();
  }

  /** The policy that these attributes set. An empty value sets none. */
  public static Optional<RedrivePolicy> in(Map<String, String> attributes) {
    return Optional.ofNullable(attributes.get(ATTRIBUTE))
        .filter(json -> !json.isEmpty())
        .map(RedrivePolicy::parse);
  }

  private static RedrivePolicy parse(String json) {
    Optional<QueueName> target;
    String count;
    try {
      Fields fields = Json.parse(json.getBytes(UTF_8));
      target = QueueAddresses.inArn(fields.text(TARGET));
      count = fields.scalar(COUNT).orElse("10");
    } catch (SqsErrorException malformed) {
      throw invalid("it must be a JSON object with " + TARGET + " and " + COUNT);
    }
    if (!QueueAttributes.isWithin(count, 1, 1_000)) {
      throw invalid(COUNT + " must be from 1 to 1000");
    }
    return new RedrivePolicy(
        target.orElseThrow(() -> invalid(TARGET + " is not a queue's ARN")),
        Integer.parseInt(count));
  }

  /** Refuses a target that cannot take the source's messages. Blocks. */
  public void check(QueueName source, boolean fifo, Okuri node) {
    if (target.equals(source)) {
      throw invalid("a queue cannot be its own dead-letter queue");
    }
    try {
      QueueSettings settings = node.queue(target.value()).admin().settings();
      if (RedriveAllowPolicy.of(settings).filter(policy -> !policy.allows(source)).isPresent()) {
        throw invalid("the dead-letter queue's RedriveAllowPolicy does not allow this source");
      }
      if (settings.fifo() != fifo) {
        throw invalid("the dead-letter queue must be of the same type as its source");
      }
    } catch (QueueNotFoundException e) {
      throw invalid("the dead-letter queue does not exist");
    }
  }

  QueueOptions applyTo(QueueOptions options) {
    return options.withDeadLetterQueue(target.value()).withMaxAttempts(maxReceiveCount);
  }

  String toJson(QueueAddresses addresses) {
    return Json.text(new TreeMap<>(Map.of(TARGET, addresses.arn(target), COUNT, maxReceiveCount)));
  }

  private static SqsErrorException invalid(String reason) {
    return SqsError.INVALID_PARAMETER.because("The RedrivePolicy is invalid: " + reason + ".");
  }
}
