package io.okuri.sqs.protocol;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.CharsetDecoder;
import java.nio.charset.CoderResult;
import java.util.regex.Pattern;

/** SQS's rules for text, and how a client's text is shown in an error. */
public final class SqsText {
  private static final int MAX_QUOTED = 80;
  private static final Pattern UNPRINTABLE = Pattern.compile("[\\p{C}\\p{Zl}\\p{Zp}]");

  private SqsText() {}

  /** Whether XML 1.0 allows every character, as SQS requires. */
  public static boolean isAllowed(String text) {
    for (int i = 0; i < text.length(); ) {
      int c = text.codePointAt(i);
      if (!isAllowed(c)) {
        return false;
      }
      i += Character.charCount(c);
    }
    return true;
  }

  /** With U+FFFD for each character that is not {@linkplain #isAllowed allowed}. */
  public static String madeAllowed(String text) {
    if (isAllowed(text)) {
      return text;
    }
    int[] allowed = text.codePoints().map(c -> isAllowed(c) ? c : 0xFFFD).toArray();
    return new String(allowed, 0, allowed.length);
  }

  /** Whether it has a control character that SQS forbids. */
  public static boolean hasControls(byte[] utf8) {
    for (byte b : utf8) {
      if (isForbiddenControl(Byte.toUnsignedInt(b))) {
        return true;
      }
    }
    return false;
  }

  public static boolean isUtf8(byte[] bytes) {
    CharsetDecoder decoder = UTF_8.newDecoder();
    ByteBuffer in = ByteBuffer.wrap(bytes);
    CharBuffer scratch = CharBuffer.allocate(1_024);
    CoderResult result;
    do {
      result = decoder.decode(in, scratch.clear(), /* endOfInput= */ true);
    } while (result.isOverflow());
    return !result.isError();
  }

  /** Short, and on one line. */
  public static String quoted(String text) {
    String start = text.substring(0, Math.min(text.length(), MAX_QUOTED));
    return "'" + UNPRINTABLE.matcher(start).replaceAll("?") + (start.equals(text) ? "'" : "...'");
  }

  /** One of okuri's messages, in the style of SQS's. */
  static String sentence(String message) {
    return message.isEmpty()
        ? message
        : Character.toUpperCase(message.charAt(0)) + message.substring(1) + ".";
  }

  private static boolean isAllowed(int c) {
    return (c < 0xD800 || (c >= 0xE000 && c <= 0xFFFD) || c > 0xFFFF) && !isForbiddenControl(c);
  }

  private static boolean isForbiddenControl(int c) {
    return c < 0x20 && c != '\t' && c != '\n' && c != '\r';
  }
}
