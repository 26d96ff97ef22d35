package io.okuri.simulation.soak;

import static java.nio.charset.StandardCharsets.US_ASCII;
import static java.util.Objects.requireNonNull;

import io.okuri.Message;
import io.okuri.QueuedMessage;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.HexFormat;
import java.util.List;

/** A message's serial number, as an attribute that can be found in the bytes of a write. */
final class SerialTag {
  private static final String ATTRIBUTE = "serial";
  private static final String PREFIX = "#soak#";
  private static final int DIGITS = 16;

  private SerialTag() {}

  static Message attach(Message message, long serial) {
    return message.withAttribute(ATTRIBUTE, PREFIX + HexFormat.of().toHexDigits(serial));
  }

  static long of(QueuedMessage message) {
    String tag = requireNonNull(message.attributes().get(ATTRIBUTE));
    return HexFormat.fromHexDigitsToLong(tag.substring(PREFIX.length()));
  }

  static List<Long> findAll(byte[] object) {
    byte[] prefix = PREFIX.getBytes(US_ASCII);
    List<Long> serials = new ArrayList<>();
    for (int at = 0; at + prefix.length + DIGITS <= object.length; at++) {
      if (object[at] == prefix[0]
          && Arrays.equals(object, at, at + prefix.length, prefix, 0, prefix.length)) {
        String digits = new String(object, at + prefix.length, DIGITS, US_ASCII);
        serials.add(HexFormat.fromHexDigitsToLong(digits));
      }
    }
    return serials;
  }
}
