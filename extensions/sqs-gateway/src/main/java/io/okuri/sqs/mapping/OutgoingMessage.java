package io.okuri.sqs.mapping;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.okuri.Message;
import io.okuri.QueueSettings;
import io.okuri.SendResult;
import io.okuri.sqs.protocol.Fields;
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

  private static final String BODY = "MessageBody";
  private static final int FIRST_FORMAT_WITH_TENANTS = 2;

  /** As {@link #parse}, with the errors that SQS gives for an entry of a batch. */
  public static OutgoingMessage parseEntry(
      Fields entry, Optional<String> trace, QueueSettings queue) {
    if (entry.optionalText(BODY).orElse("").isEmpty()) {
      throw SqsError.EMPTY_VALUE.because("An entry has no MessageBody.");
    }
    if (queue.fifo() && entry.optionalText(MessageAttributes.GROUP).isEmpty()) {
      throw invalid("The request must contain the parameter MessageGroupId.");
    }
    return parse(entry, trace, queue);
  }

  /** What an entry that was refused still adds to its batch's size. */
  public static int leastSize(Fields entry) {
    return entry.optionalText(BODY).orElse("").getBytes(UTF_8).length;
  }

  /** The request's {@code trace} header counts unless the message has a trace of its own. */
  public static OutgoingMessage parse(Fields input, Optional<String> trace, QueueSettings queue) {
    String text = input.text(BODY);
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
          "Message must be shorter than " + maxSize + " bytes. This one has " + size + ".");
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
    trace
        .filter(header -> !header.isEmpty() && SqsText.isAllowed(header))
        .ifPresent(
            header ->
                stored.putIfAbsent(MessageAttributes.holding(MessageAttributes.TRACE), header));

    Message message = Message.of(body).withAttributes(stored);
    return new OutgoingMessage(
        queue.fifo() ? forFifo(message, body, input, queue) : forStandard(message, input, queue),
        size,
        digests);
  }

  public Map<String, Object> reply(SendResult sent) {
    Map<String, Object> reply = new HashMap<>(digests);
    reply.put("MessageId", sent.id().toString());
    sent.sequence().ifPresent(number -> reply.put("SequenceNumber", Long.toString(number)));
    return reply;
  }

  private static Message forStandard(Message message, Fields input, QueueSettings queue) {
    if (id(input, MessageAttributes.DEDUP_ID).isPresent()) {
      throw invalid("Only a FIFO queue takes a MessageDeduplicationId.");
    }
    Message delayed = delay(input).map(message::withDelay).orElse(message);
    Optional<String> group = id(input, MessageAttributes.GROUP);
    if (group.isEmpty()) {
      return delayed;
    }
    Message labelled =
        delayed.withAttribute(MessageAttributes.holding(MessageAttributes.GROUP), group.get());
    return queue.format() < FIRST_FORMAT_WITH_TENANTS ? labelled : labelled.withTenant(group.get());
  }

  private static Message forFifo(Message message, byte[] body, Fields input, QueueSettings queue) {
    if (!delay(input).orElse(Duration.ZERO).isZero()) {
      throw invalid("A FIFO queue takes DelaySeconds for the queue, not for a message.");
    }
    String group =
        id(input, MessageAttributes.GROUP)
            .orElseThrow(() -> Fields.missing(MessageAttributes.GROUP));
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

  private static Optional<Duration> delay(Fields input) {
    return input.seconds("DelaySeconds", SqsLimits.DELAY);
  }

  private static Optional<String> id(Fields input, String name) {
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
