package io.okuri.sqs.protocol;

import java.math.BigInteger;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Turns the Query protocol's flat parameters into the fields that the same request has in JSON. So
 * {@code Attribute.1.Name=a&Attribute.1.Value=b} becomes {@code "Attributes": {"a": "b"}}.
 *
 * <p>As in SQS, the only item of a list or a map needs no index, and an empty value is an empty
 * one.
 */
public final class QueryParser {
  private static final Pattern DIGITS = Pattern.compile("[0-9]+");
  private static final Pattern INTEGER =
      Pattern.compile("-?[0-9]{1," + SqsLimits.NUMBER_LENGTH + "}");
  private static final int INDEX_DIGITS = Integer.toString(SqsLimits.VALUES).length();

  /** By parameter, the field. Some clients name a collection as JSON does. */
  private static final Map<String, String> LISTS =
      Map.of(
          "AttributeName", "AttributeNames",
          "MessageAttributeName", "MessageAttributeNames",
          "MessageSystemAttributeName", "MessageSystemAttributeNames",
          "TagKey", "TagKeys",
          "StringListValue", "StringListValues",
          "BinaryListValue", "BinaryListValues",
          "SendMessageBatchRequestEntry", "Entries",
          "DeleteMessageBatchRequestEntry", "Entries",
          "ChangeMessageVisibilityBatchRequestEntry", "Entries");

  private static final Map<String, String> MAPS =
      Map.of(
          "Attribute", "Attributes",
          "MessageAttribute", "MessageAttributes",
          "MessageSystemAttribute", "MessageSystemAttributes",
          "Tag", "Tags");

  private static final Set<String> INTEGERS =
      Set.of(
          "DelaySeconds",
          "VisibilityTimeout",
          "WaitTimeSeconds",
          "MaxNumberOfMessages",
          "MaxNumberOfMessagesPerSecond",
          "MaxResults");

  /** The parameters whose names start alike. */
  private static final class Node {
    @Nullable String value;
    final Map<String, Node> members = new LinkedHashMap<>();
    final SortedMap<Integer, Node> items = new TreeMap<>();

    Node child(String part) {
      return DIGITS.matcher(part).matches()
          ? items.computeIfAbsent(index(part), absent -> new Node())
          : members.computeIfAbsent(part, absent -> new Node());
    }
  }

  private QueryParser() {}

  public static Fields parse(Map<String, String> parameters) {
    Node root = new Node();
    Set<Node> nodes = new HashSet<>();
    for (Map.Entry<String, String> parameter : parameters.entrySet()) {
      String[] parts = parameter.getKey().split("\\.", SqsLimits.DEPTH + 1);
      Node node = root;
      for (String part : parts) {
        node = node.child(part);
        nodes.add(node);
      }
      if (parts.length > SqsLimits.DEPTH || nodes.size() > SqsLimits.VALUES) {
        throw SqsError.MALFORMED.because("The parameters are too many, or are nested too deeply.");
      }
      if (node.value != null) {
        throw repeated();
      }
      node.value = parameter.getValue();
    }
    Map<String, Object> fields = fieldsOf(root);
    if ("CreateQueue".equals(parameters.get("Action"))) {
      fields.computeIfAbsent("tags", spelledSoInJson -> fields.get("Tags"));
    }
    return new Fields(fields);
  }

  private static int index(String digits) {
    if (digits.length() > INDEX_DIGITS || Integer.parseInt(digits) > SqsLimits.VALUES) {
      throw SqsError.MALFORMED.because("An index may be " + SqsLimits.VALUES + " at most.");
    }
    return Integer.parseInt(digits);
  }

  private static Map<String, Object> fieldsOf(Node parent) {
    Map<String, Object> fields = new LinkedHashMap<>();
    parent.members.forEach(
        (name, node) -> {
          String field = LISTS.getOrDefault(name, MAPS.getOrDefault(name, name));
          if (fields.put(field, valueOf(field, node)) != null) {
            throw repeated();
          }
        });
    return fields;
  }

  private static Object valueOf(String field, Node node) {
    if (LISTS.containsValue(field)) {
      return itemsOf(field, node).stream().map(item -> plain(field, item)).toList();
    }
    if (MAPS.containsValue(field)) {
      return mapOf(field, itemsOf(field, node));
    }
    Object value = plain(field, node);
    return INTEGERS.contains(field) && value instanceof String text ? integer(field, text) : value;
  }

  private static Object plain(String field, Node node) {
    if (!node.items.isEmpty() || (node.value != null && !node.members.isEmpty())) {
      throw misshapen(field);
    }
    return node.value == null ? new Fields(fieldsOf(node)) : node.value;
  }

  private static List<Node> itemsOf(String field, Node node) {
    boolean isItem = !node.members.isEmpty() || (node.value != null && !node.value.isEmpty());
    if (isItem && !node.items.isEmpty()) {
      throw misshapen(field);
    }
    return isItem ? List.of(node) : new ArrayList<>(node.items.values());
  }

  private static Fields mapOf(String field, List<Node> entries) {
    String keyName = field.equals("Tags") ? "Key" : "Name";
    Map<String, Object> map = new LinkedHashMap<>();
    for (Node entry : entries) {
      if (!(plain(field, entry) instanceof Fields pair)) {
        throw misshapen(field);
      }
      String key =
          pair.optionalText(keyName).orElseThrow(() -> Fields.missing(field + "." + keyName));
      // Some clients leave out a value that is empty.
      if (map.put(key, pair.any("Value").orElse("")) != null) {
        throw repeated();
      }
    }
    return new Fields(map);
  }

  private static Number integer(String field, String text) {
    if (!INTEGER.matcher(text).matches()) {
      throw SqsError.INVALID_PARAMETER.because(
          "The parameter " + field + " must be a whole number.");
    }
    BigInteger number = new BigInteger(text);
    return number.bitLength() < Integer.SIZE ? Integer.valueOf(number.intValue()) : number;
  }

  private static SqsErrorException misshapen(String field) {
    return SqsError.MALFORMED.because(
        "The parameters under " + SqsText.quoted(field) + " do not fit together.");
  }

  private static SqsErrorException repeated() {
    return SqsError.MALFORMED.because("The request repeats a parameter or a name.");
  }
}
