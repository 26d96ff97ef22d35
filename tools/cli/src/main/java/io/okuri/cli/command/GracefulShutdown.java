package io.okuri.cli.command;

import io.okuri.cli.console.ExitCode;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/**
 * Lets a command take SIGTERM and Ctrl-C as a request to finish. The process then ends when the
 * command does, and with its exit code, where the JVM would give 143 or 130.
 */
public final class GracefulShutdown {
  private final CompletableFuture<ExitCode> exitCode = new CompletableFuture<>();
  private @Nullable Thread hook;

  /** Has a signal run {@code finish}, which must make the command return in a bounded time. */
  void onSignal(Runnable finish) {
    Runtime runtime = Runtime.getRuntime();
    hook =
        new Thread(
            () -> {
              finish.run();
              runtime.halt(exitCode.join().number());
            },
            "okuri-cli-termination");
    runtime.addShutdownHook(hook);
  }

  /** Hears that the command is over, and has said all that it had to. */
  public void commandEnded(ExitCode code) {
    exitCode.complete(code);
    if (hook != null) {
      try {
        Runtime.getRuntime().removeShutdownHook(hook);
      } catch (IllegalStateException shuttingDown) {
        // The hook is running, and ends the process.
      }
    }
  }
}
