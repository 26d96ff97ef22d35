package io.okuri;

import java.util.regex.Pattern;

/**
 * A queue's name: 1 to 80 ASCII letters, digits, {@code -}, {@code _} and {@code .}, with no dot at
 * either end. Case matters, on every store.
 */
public record QueueName(String value) implements Comparable<QueueName> {
  /** The most characters in a name. */
  public static final int MAX_LENGTH = 80;

  private static final Pattern NAME = Pattern.compile("(?!\\.)[A-Za-z0-9_.-]+(?<!\\.)");

  /** Refuses a name that breaks the rule. */
  public QueueName {
    if (value.length() > MAX_LENGTH || !NAME.matcher(value).matches()) {
      throw new IllegalArgumentException(
          "bad queue name %s: use 1 to %d letters, digits, '-', '_' or '.', with no dot at an end"
              .formatted(Checks.quoted(value), MAX_LENGTH));
    }
  }

  @Override
  public int compareTo(QueueName other) {
    return value.compareTo(other.value);
  }

  @Override
  public String toString() {
    return value;
  }
}
