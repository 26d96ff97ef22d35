package io.okuri.cli.console;

/** How a command ended. Scripts depend on the numbers. */
public enum ExitCode {
  SUCCESS(0),
  FAILURE(1),
  USAGE(2),
  STALE_RECEIPT(3),
  UNKNOWN_OUTCOME(4);

  private final int number;

  ExitCode(int number) {
    this.number = number;
  }

  public int number() {
    return number;
  }
}
