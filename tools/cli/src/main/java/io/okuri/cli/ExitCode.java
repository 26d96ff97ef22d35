package io.okuri.cli;

/** How a command ended. Scripts depend on the numbers. */
enum ExitCode {
  SUCCESS(0),
  FAILURE(1),
  USAGE(2),
  STALE_RECEIPT(3),
  UNKNOWN_OUTCOME(4);

  private final int number;

  ExitCode(int number) {
    this.number = number;
  }

  int number() {
    return number;
  }
}
