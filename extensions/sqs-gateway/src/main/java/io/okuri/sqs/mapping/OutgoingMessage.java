package io.okuri.sqs.mapping;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.okuri.Message;
import io.okuri.QueueSettings;
import io.okuri.SendResult;
import io.okuri.sqs.protocol.JsonFields;
import io.okuri.sqs.protocol.SqsError;
import io.okuri.sqs.protocol.SqsErrorException;
import io.okuri.sqs.protocol.SqsLimits;
import io.okuri.sqs.protocol.SqsText;
import io.okuri.sqs.util.Digests;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;

/**
 * A message that a client wants sent, checked against SQS's rules and its queue's.
 *
 * @param size in bytes, as SQS counts
 * @param digests the members of the reply by which the client checks what arrived
 */
public record OutgoingMessage(Message message, int size, Map<String, Object> digests) {
  private static final Pattern ID = Pattern.compile("[!-~]{1,128}");

  public static OutgoingMessage parse(JsonFields input, QueueSettings queue) {
    String text = input.text("MessageBody");
    if (!SqsText.isAllowed(text)) {
      throw SqsError.INVALID_CONTENTS.because(
          "The body may have only #x9, #xA, #xD, #x20 to #xD7FF, #xE000 to #xFFFD and #x10000 to #x10FFFF.");
    }
    byte[] body = text.getBytes(UTF_8);
    MessageAttributes attributes = MessageAttributes.parse(input.object("MessageAttributes"));
    int size = body.length + attributes.size();
    int maxSize = TaggedAttribute.MAX_SIZE.numberIn(queue);
    if (size > maxSize) {
      throw invalid(
          "The message has " + size + " bytes, and must be shorter than " + (maxSize + 1) + ".");
    }

    Map<String, String> stored = attributes.toStored();
    Map<String, Object> digests = new HashMap<>();
    digests.put("MD5OfMessageBody", Digests.md5(body));
    if (!attributes.isEmpty()) {
      digests.put("MD5OfMessageAttributes", attributes.md5());
    }
    MessageAttributes system = MessageAttributes.parse(input.object("MessageSystemAttributes"));
    if (!system.isEmpty()) {
      stored.put(MessageAttributes.holding(MessageAttributes.TRACE), traceIn(system));
      digests.put("MD5OfMessageSystemAttributes", system.md5());
    }

    Message message = Message.of(body).withAttributes(stored);
    return new OutgoingMessage(
        queue.fifo() ? forFifo(message, body, input, queue) : forStandard(message, input),
        size,
        digests);
  }

  public Map<String, Object> reply(SendResult sent) {
    Map<String, Object> reply = new HashMap<>(digests);
    reply.put("MessageId", sent.id().toString());
    sent.sequence().ifPresent(number -> reply.put("SequenceNumber", Long.toString(number)));
    return reply;
  }

  private static Message forStandard(Message message, JsonFields input) {
    if (id(input, MessageAttributes.DEDUP_ID).isPresent()) {
      throw invalid("Only a FIFO queue takes a MessageDeduplicationId.");
    }
    Message delayed = delay(input).map(message::withDelay).orElse(message);
    return id(input, MessageAttributes.GROUP)
        .map(
            group ->
                delayed.withAttribute(MessageAttributes.holding(MessageAttributes.GROUP), group))
        .orElse(delayed);
  }

  private static Message forFifo(
      Message message, byte[] body, JsonFields input, QueueSettings queue) {
    if (!delay(input).orElse(Duration.ZERO).isZero()) {
      throw invalid("A FIFO queue takes DelaySeconds for the queue, not for a message.");
    }
    String group =
        id(input, MessageAttributes.GROUP)
            .orElseThrow(() -> JsonFields.missing(MessageAttributes.GROUP));
    String id =
        id(input, MessageAttributes.DEDUP_ID)
            .or(
                () ->
                    TaggedAttribute.CONTENT_DEDUP.isChosenIn(queue)
                        ? Optional.of(Digests.sha256(body))
                        : Optional.empty())
            .orElseThrow(
                () ->
                    invalid(
                        "The queue should either have ContentBasedDeduplication enabled or MessageDeduplicationId provided explicitly."));
    // Neither may hold a space, so no two pairs join alike.
    String key =
        TaggedAttribute.DEDUP_SCOPE.isChosenIn(queue)
            ? Digests.sha256((group + " " + id).getBytes(UTF_8))
            : id;
    return message
        .withGroup(group)
        .withDedupKey(key)
        .withAttribute(MessageAttributes.holding(MessageAttributes.DEDUP_ID), id);
  }

  private static String traceIn(MessageAttributes system) {
    MessageAttribute trace = system.byName().get(MessageAttributes.TRACE);
    if (trace == null
        || system.byName().size() > 1
        || !trace.type().equals(MessageAttribute.STRING)) {
      throw invalid("The only system attribute is AWSTraceHeader, which is a String.");
    }
    return trace.value();
  }

  private static Optional<Duration> delay(JsonFields input) {
    return input.seconds("DelaySeconds", SqsLimits.DELAY);
  }

  private static Optional<String> id(JsonFields input, String name) {
    Optional<String> id = input.optionalText(name);
    if (id.isPresent() && !ID.matcher(id.get()).matches()) {
      throw invalid(name + " must be 1 to 128 ASCII letters, digits or punctuation marks.");
    }
    return id;
  }

  private static SqsErrorException invalid(String reason) {
    return SqsError.INVALID_PARAMETER.because(reason);
  }
}
