package io.okuri.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.okuri.cli.console.CallerEnvironment;
import java.io.FileDescriptor;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.PrintStream;
import java.nio.file.Path;
import java.util.List;
import java.util.logging.Level;
import java.util.logging.LogManager;
import java.util.logging.Logger;
import org.jspecify.annotations.Nullable;

/** The entry point, which ties a command to the process's streams, environment and exit code. */
public final class Main {
  /** Held, since a logger that is collected forgets its level. */
  private static final Logger COMMITS = Logger.getLogger("io.okuri.commits");

  private Main() {}

  /** Runs one command, and exits with its code. */
  public static void main(String[] args) {
    CallerEnvironment caller =
        new CallerEnvironment(
            new FileInputStream(FileDescriptor.in),
            // Not System.out, which swallows the write errors that must stop an ack.
            new FileOutputStream(FileDescriptor.out),
            new PrintStream(new FileOutputStream(FileDescriptor.err), true, UTF_8),
            System.getenv(),
            Path.of("").toAbsolutePath(),
            // Java cannot ask this of standard error alone, so the launcher does.
            Boolean.getBoolean("okuri.terminal"));
    if (caller.debugging()) {
      COMMITS.setLevel(Level.FINE);
      List.of(Logger.getLogger("").getHandlers()).forEach(handler -> handler.setLevel(Level.FINE));
    } else {
      LogManager.getLogManager().reset();
    }
    Thread.setDefaultUncaughtExceptionHandler(new ExitOnUncaught(caller));
    System.exit(Cli.run(caller, Utf8Arguments.asUtf8(args)).number());
  }

  /** Ends the process when any thread dies, since the others might wait for it for ever. */
  private static final class ExitOnUncaught implements Thread.UncaughtExceptionHandler {
    private final CallerEnvironment caller;
    private final Runtime runtime = Runtime.getRuntime();

    /** Room to report running out of memory. */
    @SuppressWarnings("UnusedVariable")
    private byte @Nullable [] ballast = new byte[2 << 20];

    ExitOnUncaught(CallerEnvironment caller) {
      this.caller = caller;
    }

    @Override
    public synchronized void uncaughtException(Thread thread, Throwable error) {
      ballast = null;
      int exitCode = 1;
      try {
        exitCode = Cli.report(error, caller).number();
      } finally {
        runtime.halt(exitCode);
      }
    }
  }
}
