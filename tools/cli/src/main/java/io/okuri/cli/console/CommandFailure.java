package io.okuri.cli.console;

import io.okuri.OkuriException;
import io.okuri.StaleReceiptException;
import io.okuri.StoreException;
import io.okuri.UnknownOutcomeException;
import java.util.concurrent.CompletionException;
import org.jspecify.annotations.Nullable;

/** Ends a command. The message gives the cause and then the next step, and no body or secret. */
public final class CommandFailure extends RuntimeException {
  private final ExitCode exitCode;

  public CommandFailure(String message) {
    this(ExitCode.FAILURE, message, null);
  }

  public CommandFailure(ExitCode exitCode, String message, @Nullable Throwable cause) {
    super(message, cause);
    this.exitCode = exitCode;
  }

  public static CommandFailure usage(String message) {
    return new CommandFailure(ExitCode.USAGE, message, null);
  }

  /** Says what any exception means to the person at the keyboard. */
  public static CommandFailure of(Throwable error) {
    if (error instanceof CommandFailure failure) {
      return failure;
    }
    if (error instanceof CompletionException && error.getCause() != null) {
      return of(error.getCause());
    }
    if (error.getCause() instanceof OutOfMemoryError outOfMemory) {
      return new CommandFailure(exitCodeOf(error), explain(outOfMemory), error);
    }
    return new CommandFailure(exitCodeOf(error), explain(error), error);
  }

  public ExitCode exitCode() {
    return exitCode;
  }

  /** This failure, with one more sentence. */
  public CommandFailure and(String sentence) {
    return new CommandFailure(exitCode, getMessage() + ". " + sentence, this);
  }

  @Override
  public String getMessage() {
    return String.valueOf(super.getMessage());
  }

  private static ExitCode exitCodeOf(Throwable error) {
    if (error instanceof IllegalArgumentException) {
      return ExitCode.USAGE;
    }
    if (error instanceof StaleReceiptException) {
      return ExitCode.STALE_RECEIPT;
    }
    return error instanceof UnknownOutcomeException ? ExitCode.UNKNOWN_OUTCOME : ExitCode.FAILURE;
  }

  private static String explain(Throwable error) {
    if (error instanceof StoreException e) {
      // An adapter that knows what to do about a denial or a missing bucket says so after a
      // semicolon.
      String message = String.valueOf(e.getMessage());
      return !e.isRetryable() && message.contains("; ")
          ? message
          : message + ". " + nextStep(e.kind());
    }
    if (error instanceof OkuriException || error instanceof IllegalArgumentException) {
      return String.valueOf(error.getMessage());
    }
    if (error instanceof OutOfMemoryError) {
      return "out of memory. Give Java more, as in JAVA_OPTS=-Xmx512m";
    }
    if (error instanceof LinkageError) {
      return "cannot load a class: " + error + ". Put every jar that the adapter needs beside it";
    }
    return "unexpected " + error + ". Set OKURI_DEBUG=1 to see where";
  }

  private static String nextStep(StoreException.Kind kind) {
    return switch (kind) {
      case UNAVAILABLE -> "Check the store's URL and that the store is up";
      case THROTTLED -> "Try again later";
      case FORBIDDEN -> "Check the credentials and what they allow";
      case NO_BUCKET -> "Create the bucket, or correct the store's URL";
      case REJECTED -> "Check the store's URL and settings";
    };
  }
}
