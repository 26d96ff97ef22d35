package io.okuri.sqs.protocol;

import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;

/**
 * A request, or an object in one, in either protocol. Each accessor refuses a member of the wrong
 * type or range.
 */
public final class Fields {
  private final Map<String, Object> members;

  Fields(Map<String, Object> members) {
    this.members = members;
  }

  public Set<String> names() {
    return members.keySet();
  }

  Optional<Object> any(String name) {
    return Optional.ofNullable(members.get(name));
  }

  /** SQS takes an empty string for a missing one. */
  public String text(String name) {
    return optionalText(name).filter(text -> !text.isEmpty()).orElseThrow(() -> missing(name));
  }

  public Optional<String> optionalText(String name) {
    return member(name, String.class, "a string");
  }

  /** A string or a number, as text. */
  public Optional<String> scalar(String name) {
    return members.get(name) instanceof Number number
        ? Optional.of(number.toString())
        : optionalText(name);
  }

  public Optional<Integer> integer(String name, int min, int max) {
    return member(name, Number.class, "a number")
        .map(
            number -> {
              if (number instanceof Integer whole && whole >= min && whole <= max) {
                return whole;
              }
              throw SqsError.INVALID_PARAMETER.because(
                  "Value %s for parameter %s is invalid. Reason: must be a whole number from %d to %d."
                      .formatted(number, name, min, max));
            });
  }

  public Optional<Duration> seconds(String name, Duration max) {
    return integer(name, 0, Math.toIntExact(max.toSeconds())).map(Duration::ofSeconds);
  }

  /** An absent object is an empty one. */
  public Fields object(String name) {
    return member(name, Fields.class, "an object").orElseGet(() -> new Fields(Map.of()));
  }

  public Map<String, String> textMap(String name) {
    return object(name).asTextMap();
  }

  public Map<String, String> asTextMap() {
    Map<String, String> texts = new LinkedHashMap<>();
    members.forEach((name, value) -> texts.put(name, as(String.class, value, name, "a string")));
    return texts;
  }

  public List<String> texts(String name) {
    return list(name, String.class, "a list of strings");
  }

  public List<Fields> objects(String name) {
    return list(name, Fields.class, "a list of objects");
  }

  public static SqsErrorException missing(String name) {
    return SqsError.MISSING_PARAMETER.because(
        "The request must contain the parameter " + name + ".");
  }

  private <T> List<T> list(String name, Class<T> type, String expected) {
    List<?> items = as(List.class, members.getOrDefault(name, List.of()), name, expected);
    return items.stream().map(item -> as(type, item, name, expected)).toList();
  }

  private <T> Optional<T> member(String name, Class<T> type, String expected) {
    return Optional.ofNullable(members.get(name)).map(value -> as(type, value, name, expected));
  }

  private static <T> T as(Class<T> type, Object value, String name, String expected) {
    if (!type.isInstance(value)) {
      throw SqsError.MALFORMED.because(SqsText.quoted(name) + " must be " + expected + ".");
    }
    return type.cast(value);
  }
}
