package io.okuri.support;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.InterruptedIOException;
import java.time.Duration;
import java.util.function.Supplier;

/** Asks a source of credentials that may block, and gives up on it at the request's deadline. */
public final class CredentialFetcher implements AutoCloseable {
  private final CredentialErrors errors;
  private final DeadlineRunner deadline;

  /** For one store, which closes it. */
  public CredentialFetcher(CredentialErrors errors, Duration timeout) {
    this.errors = errors;
    this.deadline = new DeadlineRunner("okuri-credentials", timeout);
  }

  /**
   * Gives what the source gives.
   *
   * @throws NotSentException if it fails, gives null or takes too long
   */
  public <T> T fetch(Supplier<T> source) {
    try {
      T credentials = deadline.call(() -> requireNonNull(source.get()));
      errors.worked();
      return credentials;
    } catch (InterruptedIOException e) {
      throw errors.late(e);
    } catch (IOException e) {
      throw errors.explain(e);
    }
  }

  @Override
  public void close() {
    deadline.close();
  }
}
