package io.okuri;

/** The settings that were asked for contradict those that the queue has. Nothing was changed. */
public final class SettingsConflictException extends OkuriException {
  /** A failure that {@code message} describes. */
  public SettingsConflictException(String message) {
    super(message);
  }
}
