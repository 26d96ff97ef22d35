package io.okuri.console.page;

/** A row of a list of names and values. */
record Fact(String label, String text) {
  static Fact of(String label, DisplayText.Time time) {
    return new Fact(label, time.relative() + " (" + time.exact() + ")");
  }
}
