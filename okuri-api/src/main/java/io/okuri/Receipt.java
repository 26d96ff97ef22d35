package io.okuri;

import java.util.regex.Pattern;

/**
 * The right to settle one delivery. Its text is self-contained and safe in a shell or a URL, so any
 * process can use it. It stays valid until the message is settled or claimed again, however long
 * that takes.
 */
public record Receipt(String value) {
  private static final Pattern SHAPE = Pattern.compile("[A-Za-z0-9_-]{1,256}");

  /** Refuses text that cannot be a receipt. The queue checks the rest when it is used. */
  public Receipt {
    if (!SHAPE.matcher(value).matches()) {
      throw new IllegalArgumentException(
          "bad receipt " + Checks.quoted(value) + ": pass it exactly as it was received");
    }
  }

  @Override
  public String toString() {
    return value;
  }
}
