package io.okuri.engine.value;

/** As {@link Math#min} and {@link Math#max}, for durations and the like. */
public final class Comparables {
  private Comparables() {}

  public static <T extends Comparable<? super T>> T min(T one, T other) {
    return other.compareTo(one) < 0 ? other : one;
  }

  public static <T extends Comparable<? super T>> T max(T one, T other) {
    return other.compareTo(one) > 0 ? other : one;
  }
}
