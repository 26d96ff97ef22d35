package io.okuri.benchmarks;

import java.math.BigDecimal;
import java.math.MathContext;
import java.util.Locale;

/** How a number is written. */
enum Unit {
  PLAIN("", ""),
  MILLIS("", " ms"),
  SECONDS("", " s"),
  KIB("", " KiB"),
  A_SECOND("", "/s"),
  TIMES("", " ×"),
  PERCENT("", "%"),
  DOLLARS("$", "");

  private static final MathContext THREE_DIGITS = new MathContext(3);

  private final String before;
  private final String after;

  Unit(String before, String after) {
    this.before = before;
    this.after = after;
  }

  /** To three digits, since no measurement here is better than that. */
  String format(double value) {
    if (!Double.isFinite(value)) {
      return "n/a";
    }
    BigDecimal rounded = BigDecimal.valueOf(value).round(THREE_DIGITS).stripTrailingZeros();
    int decimals = Math.max(rounded.scale(), this == DOLLARS && value < 10 ? 2 : 0);
    return before + String.format(Locale.ROOT, "%,." + decimals + "f", rounded) + after;
  }
}
