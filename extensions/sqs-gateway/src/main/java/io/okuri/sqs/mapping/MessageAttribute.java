package io.okuri.sqs.mapping;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.okuri.sqs.protocol.Fields;
import io.okuri.sqs.protocol.SqsError;
import io.okuri.sqs.protocol.SqsErrorException;
import io.okuri.sqs.protocol.SqsText;
import java.math.BigDecimal;
import java.util.Base64;
import java.util.Map;
import java.util.regex.Pattern;

/**
 * A message attribute's type and value.
 *
 * @param type {@code String}, {@code Number} or {@code Binary}, perhaps with a dot and a label
 * @param value in Base64 if the type is binary
 */
record MessageAttribute(String type, String value) {
  static final String STRING = "String";

  private static final Pattern TYPE = Pattern.compile("(String|Number|Binary)(\\..{1,249})?");
  private static final Pattern NUMBER = Pattern.compile("[-+0-9.eE]{1,200}");
  private static final BigDecimal LARGEST = new BigDecimal("1e126");
  private static final BigDecimal SMALLEST = new BigDecimal("1e-128");
  private static final int MAX_DIGITS = 38;

  static MessageAttribute parse(String name, Fields fields) {
    String type = fields.optionalText("DataType").orElse("");
    if (!TYPE.matcher(type).matches() || !SqsText.isAllowed(type)) {
      throw invalid(name, "must have a DataType of String, Number or Binary");
    }
    if (!fields.texts("StringListValues").isEmpty()
        || !fields.texts("BinaryListValues").isEmpty()) {
      throw SqsError.UNSUPPORTED.because("Lists in message attributes are unsupported.");
    }
    MessageAttribute attribute =
        new MessageAttribute(type, fields.optionalText(memberFor(type)).orElse(""));
    if (attribute.value.isEmpty()) {
      throw invalid(name, "must have a " + memberFor(type) + " that is not empty");
    }
    if (!attribute.fitsItsType()) {
      throw invalid(
          name,
          switch (type.charAt(0)) {
            case 'S' -> "has a character that a message may not have";
            case 'N' -> "must be a number of up to 38 digits, from 1e-128 to 1e126";
            default -> "must be in Base64";
          });
    }
    return attribute.canonical();
  }

  /** A stored value, which is plain text unless it fits the type that was noted for it. */
  static MessageAttribute stored(String type, String value) {
    MessageAttribute typed = new MessageAttribute(type, value);
    return TYPE.matcher(type).matches() && SqsText.isAllowed(type) && typed.fitsItsType()
        ? typed.canonical()
        : new MessageAttribute(STRING, value);
  }

  static MessageAttribute binary(byte[] value) {
    return new MessageAttribute("Binary", Base64.getEncoder().encodeToString(value));
  }

  boolean isBinary() {
    return isBinary(type);
  }

  byte[] bytes() {
    return isBinary() ? Base64.getDecoder().decode(value) : value.getBytes(UTF_8);
  }

  Map<String, String> toJson() {
    return Map.of("DataType", type, memberFor(type), value);
  }

  static SqsErrorException invalid(String name, String problem) {
    return SqsError.INVALID_PARAMETER.because(
        "The message attribute " + SqsText.quoted(name) + " " + problem + ".");
  }

  /** Java reads Base64 with no padding, over which boto3 would refuse a whole reply. */
  private MessageAttribute canonical() {
    return isBinary()
        ? new MessageAttribute(type, Base64.getEncoder().encodeToString(bytes()))
        : this;
  }

  private boolean fitsItsType() {
    try {
      if (isBinary()) {
        return bytes().length > 0;
      }
      return type.startsWith(STRING)
          ? SqsText.isAllowed(value)
          : NUMBER.matcher(value).matches() && isInRange(new BigDecimal(value));
    } catch (IllegalArgumentException | ArithmeticException notBase64OrNoNumber) {
      return false;
    }
  }

  private static boolean isInRange(BigDecimal number) {
    BigDecimal size = number.abs();
    return size.signum() == 0
        || (size.compareTo(SMALLEST) >= 0
            && size.compareTo(LARGEST) <= 0
            && size.stripTrailingZeros().precision() <= MAX_DIGITS);
  }

  private static boolean isBinary(String type) {
    return type.startsWith("Binary");
  }

  private static String memberFor(String type) {
    return isBinary(type) ? "BinaryValue" : "StringValue";
  }
}
