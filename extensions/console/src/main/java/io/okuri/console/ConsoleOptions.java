package io.okuri.console;

/** What a console lets its users see and do. Immutable. */
public final class ConsoleOptions {
  private final boolean readOnly;
  private final boolean hideBodies;

  private ConsoleOptions(boolean readOnly, boolean hideBodies) {
    this.readOnly = readOnly;
    this.hideBodies = hideBodies;
  }

  /** Read-only, and showing bodies. */
  public static ConsoleOptions defaults() {
    return new ConsoleOptions(true, false);
  }

  /** Whether every change is refused. */
  public ConsoleOptions withReadOnly(boolean readOnly) {
    return new ConsoleOptions(readOnly, hideBodies);
  }

  /**
   * Whether bodies and results are hidden, with the text of errors and notes, which may quote them.
   */
  public ConsoleOptions withHideBodies(boolean hideBodies) {
    return new ConsoleOptions(readOnly, hideBodies);
  }

  /** See {@link #withReadOnly}. */
  public boolean readOnly() {
    return readOnly;
  }

  /** See {@link #withHideBodies}. */
  public boolean hideBodies() {
    return hideBodies;
  }
}
