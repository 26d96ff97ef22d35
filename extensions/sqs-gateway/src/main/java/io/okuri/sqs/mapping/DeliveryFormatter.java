package io.okuri.sqs.mapping;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.okuri.DeadLetter;
import io.okuri.Delivery;
import io.okuri.sqs.protocol.ActionRequest;
import io.okuri.sqs.protocol.Protocol;
import io.okuri.sqs.protocol.QueueAddresses;
import io.okuri.sqs.protocol.SqsText;
import io.okuri.sqs.util.Digests;
import java.util.Base64;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;

/** Formats deliveries as SQS messages, with the attributes that one receive asked for. */
public final class DeliveryFormatter {
  /** Marks a body that was sent from Java and is not text that SQS allows. It is given unasked. */
  private static final String ENCODING = "okuri.encoding";

  private static final String ALL = "All";

  private final Protocol protocol;
  private final QueueAddresses addresses;
  private final List<String> userNames;
  private final Set<String> systemNames = new HashSet<>();

  public DeliveryFormatter(ActionRequest call) {
    this.protocol = call.protocol();
    this.addresses = call.addresses();
    this.userNames = call.input().texts("MessageAttributeNames");
    systemNames.addAll(call.input().texts("AttributeNames"));
    systemNames.addAll(call.input().texts("MessageSystemAttributeNames"));
  }

  /** Roughly what it holds besides the names' text: a list of short ones is mostly overhead. */
  public long overhead() {
    return 32L * (userNames.size() + systemNames.size());
  }

  /** What a delivery with this body is charged in the reply. */
  public long charge(Delivery delivery, byte[] body) {
    return protocol.charge(
        body.length
            + delivery.attributes().entrySet().stream()
                .mapToLong(e -> (long) e.getKey().length() + e.getValue().length())
                .sum());
  }

  /** Takes the body too, since {@link Delivery#body} copies it each time. */
  public Map<String, Object> of(Delivery delivery, byte[] body) {
    MessageAttributes attributes =
        MessageAttributes.stored(delivery.attributes(), this::wantsUsers, protocol);
    Map<String, Object> message = new LinkedHashMap<>();
    message.put("MessageId", delivery.id().toString());
    message.put("ReceiptHandle", delivery.receipt().value());

    boolean text = isText(body);
    byte[] shown = text ? body : Base64.getEncoder().encode(body);
    message.put("Body", shown);
    message.put("MD5OfBody", Digests.md5(shown));
    if (!text) {
      attributes.byName().put(ENCODING, new MessageAttribute(MessageAttribute.STRING, "base64"));
    }

    if (!attributes.isEmpty()) {
      message.put("MessageAttributes", attributes.toJson());
      message.put("MD5OfMessageAttributes", attributes.md5());
    }
    if (!systemNames.isEmpty()) {
      message.put("Attributes", systemAttributes(delivery));
    }
    return message;
  }

  /** A control character would take six bytes of JSON, which the memory budget does not expect. */
  private boolean isText(byte[] body) {
    return SqsText.isUtf8(body)
        && (protocol == Protocol.JSON
            ? !SqsText.hasControls(body)
            : protocol.carries(new String(body, UTF_8)));
  }

  private Map<String, String> systemAttributes(Delivery delivery) {
    Map<String, String> system = new TreeMap<>();
    system.put("SenderId", QueueAddresses.ACCOUNT);
    system.put("SentTimestamp", Long.toString(delivery.sentAt().toEpochMilli()));
    long receivedAtSource = delivery.deadLetter().map(DeadLetter::attempts).orElse(0);
    system.put("ApproximateReceiveCount", Long.toString(receivedAtSource + delivery.attempt()));
    system.put("ApproximateFirstReceiveTimestamp", Long.toString(System.currentTimeMillis()));
    for (String name :
        List.of(MessageAttributes.TRACE, MessageAttributes.GROUP, MessageAttributes.DEDUP_ID)) {
      system.computeIfAbsent(
          name, absent -> delivery.attributes().get(MessageAttributes.holding(name)));
    }
    delivery
        .group()
        .or(delivery::tenant)
        .ifPresent(group -> system.put(MessageAttributes.GROUP, group));
    if (delivery.deadLetter().isPresent()) {
      system.replace(MessageAttributes.DEDUP_ID, delivery.id().toString());
    }
    delivery.sequence().ifPresent(number -> system.put("SequenceNumber", Long.toString(number)));
    delivery
        .deadLetter()
        .ifPresent(dead -> system.put("DeadLetterQueueSourceArn", addresses.arn(dead.source())));
    if (!systemNames.contains(ALL)) {
      system.keySet().retainAll(systemNames);
    }
    return system;
  }

  private boolean wantsUsers(String name) {
    return userNames.stream()
        .anyMatch(
            asked ->
                asked.equals(ALL)
                    || asked.equals("*")
                    || asked.equals(name)
                    || (asked.endsWith(".*")
                        && name.regionMatches(0, asked, 0, asked.length() - 2)));
  }
}
