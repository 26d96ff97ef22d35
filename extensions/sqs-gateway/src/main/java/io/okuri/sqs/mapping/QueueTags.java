package io.okuri.sqs.mapping;

import io.okuri.QueueOptions;
import io.okuri.QueueSettings;
import io.okuri.sqs.protocol.SqsError;
import io.okuri.sqs.protocol.SqsText;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** A queue's tags. SQS lets nobody set one that starts with {@code aws:}, so those are ours. */
public final class QueueTags {
  private static final String RESERVED = "aws:";
  private static final int MAX_COUNT = 50;
  private static final int MAX_KEY = 128;
  private static final int MAX_VALUE = 256;

  private QueueTags() {}

  /** The tag that holds a queue attribute for which okuri has no setting. */
  public static String holding(String attribute) {
    return RESERVED + "sqs:" + attribute;
  }

  public static Map<String, String> visible(QueueSettings settings) {
    Map<String, String> tags = new TreeMap<>(settings.tags());
    tags.keySet().removeIf(QueueTags::isReserved);
    return tags;
  }

  public static QueueOptions add(
      Map<String, String> tags, Map<String, String> existing, QueueOptions options) {
    long added = tags.keySet().stream().filter(key -> !existing.containsKey(key)).count();
    if (added > 0 && existing.size() + added > MAX_COUNT) {
      throw SqsError.INVALID_PARAMETER.because("A queue may have 50 tags at most.");
    }
    for (Map.Entry<String, String> tag : tags.entrySet()) {
      if (length(tag.getValue()) > MAX_VALUE) {
        throw SqsError.INVALID_PARAMETER.because("A tag's value may have 256 characters at most.");
      }
      if (!SqsText.isAllowed(tag.getKey() + tag.getValue())) {
        throw SqsError.INVALID_PARAMETER.because(
            "A tag may have only the characters that a message may.");
      }
      options = options.withTag(checked(tag.getKey()), tag.getValue());
    }
    return options;
  }

  /** Whether the queue has another value for any of these. */
  public static boolean contradict(Map<String, String> tags, QueueSettings settings) {
    return visible(settings).entrySet().stream()
        .anyMatch(tag -> !tag.getValue().equals(tags.getOrDefault(tag.getKey(), tag.getValue())));
  }

  public static QueueOptions remove(List<String> keys) {
    QueueOptions options = QueueOptions.none();
    for (String key : keys) {
      options = options.withoutTag(checked(key));
    }
    return options;
  }

  private static String checked(String key) {
    if (key.isEmpty() || length(key) > MAX_KEY || isReserved(key)) {
      throw SqsError.INVALID_PARAMETER.because(
          "The tag key "
              + SqsText.quoted(key)
              + " must have 1 to 128 characters, and not start with aws:.");
    }
    return key;
  }

  private static boolean isReserved(String key) {
    return key.regionMatches(/* ignoreCase= */ true, 0, RESERVED, 0, RESERVED.length());
  }

  private static int length(String text) {
    return text.codePointCount(0, text.length());
  }
}
