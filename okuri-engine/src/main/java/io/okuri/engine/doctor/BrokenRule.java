package io.okuri.engine.doctor;

import io.okuri.Finding;

/** Ends a probe that has seen the store break one of the kit's rules. */
final class BrokenRule extends RuntimeException {
  private final int rule;
  private final boolean couldBeChance;

  private BrokenRule(int rule, String detail, boolean couldBeChance) {
    super(detail);
    this.rule = rule;
    this.couldBeChance = couldBeChance;
  }

  static void unless(boolean kept, int rule, String detail) {
    if (!kept) {
      throw new BrokenRule(rule, detail, /* couldBeChance= */ false);
    }
  }

  /** What a sound store does now and then, and so counts only if every try meets it. */
  static BrokenRule ifRepeated(int rule, String detail) {
    return new BrokenRule(rule, detail, /* couldBeChance= */ true);
  }

  boolean couldBeChance() {
    return couldBeChance;
  }

  Finding finding() {
    return new Finding(Finding.Severity.FAILURE, "rule " + rule, String.valueOf(getMessage()));
  }
}
