package io.okuri.sqs.protocol;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedWriter;
import java.io.OutputStreamWriter;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import javax.xml.stream.XMLOutputFactory;
import javax.xml.stream.XMLStreamException;
import javax.xml.stream.XMLStreamWriter;

/** Writes the Query protocol's XML for a result that has the members of the JSON one. */
final class XmlReply {
  private static final String NAMESPACE = "http://queue.amazonaws.com/doc/2012-11-05/";

  private static final Set<String> WITHOUT_RESULT =
      Set.of(
          "ChangeMessageVisibility",
          "DeleteMessage",
          "DeleteQueue",
          "PurgeQueue",
          "SetQueueAttributes",
          "TagQueue",
          "UntagQueue");

  private final String action;
  private final XMLStreamWriter out;

  private XmlReply(String action, XMLStreamWriter out) {
    this.action = action;
    this.out = out;
  }

  static ChunkedBuffer of(String action, Map<String, Object> result, String requestId) {
    Map<String, Object> members = new LinkedHashMap<>();
    if (!WITHOUT_RESULT.contains(action)) {
      members.put(action + "Result", result);
    }
    members.put("ResponseMetadata", Map.of("RequestId", requestId));
    return document(action, members);
  }

  static ChunkedBuffer of(SqsErrorException refusal, String requestId) {
    Map<String, Object> error = new LinkedHashMap<>();
    error.put("Type", refusal.error().fault());
    error.put("Code", refusal.error().code());
    error.put("Message", refusal.reason());
    error.put("Detail", "");
    Map<String, Object> members = new LinkedHashMap<>();
    members.put("Error", error);
    members.put("RequestId", requestId);
    return document("Error", members);
  }

  private static ChunkedBuffer document(String action, Map<String, Object> members) {
    ChunkedBuffer body = new ChunkedBuffer();
    try {
      XMLStreamWriter out =
          XMLOutputFactory.newDefaultFactory()
              .createXMLStreamWriter(new BufferedWriter(new OutputStreamWriter(body, UTF_8)));
      out.writeStartDocument();
      out.writeStartElement(action + "Response");
      out.writeDefaultNamespace(NAMESPACE);
      new XmlReply(action, out).members(members);
      out.writeEndDocument();
      out.flush();
    } catch (XMLStreamException e) {
      throw new IllegalStateException(e);
    }
    return body;
  }

  private void members(Map<?, ?> members) throws XMLStreamException {
    for (Map.Entry<?, ?> member : members.entrySet()) {
      String name = member.getKey().toString();
      Object value = member.getValue();
      switch (name) {
        case "Messages" -> items("Message", value);
        case "QueueUrls", "queueUrls" -> items("QueueUrl", value);
        case "Successful", "Results" -> items(action + "ResultEntry", value);
        case "Failed" -> items("BatchResultErrorEntry", value);
        case "Attributes" -> entries("Attribute", "Name", value);
        case "MessageAttributes" -> entries("MessageAttribute", "Name", value);
        case "Tags" -> entries("Tag", "Key", value);
        default -> element(name, value);
      }
    }
  }

  private void items(String name, Object list) throws XMLStreamException {
    for (Object item : (List<?>) list) {
      element(name, item);
    }
  }

  private void entries(String name, String keyName, Object map) throws XMLStreamException {
    for (Map.Entry<?, ?> entry : ((Map<?, ?>) map).entrySet()) {
      out.writeStartElement(name);
      element(keyName, entry.getKey());
      element("Value", entry.getValue());
      out.writeEndElement();
    }
  }

  private void element(String name, Object value) throws XMLStreamException {
    out.writeStartElement(name);
    if (value instanceof Map<?, ?> members) {
      members(members);
    } else {
      text(
          value instanceof byte[] utf8
              ? new String(utf8, UTF_8)
              : SqsText.madeAllowed(value.toString()));
    }
    out.writeEndElement();
  }

  /** A parser turns a bare carriage return into a line feed, and the JDK does not escape it. */
  private void text(String text) throws XMLStreamException {
    int start = 0;
    for (int end = text.indexOf('\r'); end >= 0; end = text.indexOf('\r', start)) {
      out.writeCharacters(text.substring(start, end));
      out.writeEntityRef("#xD");
      start = end + 1;
    }
    out.writeCharacters(text.substring(start));
  }
}
