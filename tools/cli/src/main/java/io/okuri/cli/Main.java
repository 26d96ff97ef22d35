package io.okuri.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.FileDescriptor;
import java.io.FileInputStream;
import java.io.FileOutputStream;
import java.io.PrintStream;
import java.nio.file.Path;
import java.util.logging.LogManager;

/** The entry point, and the only class that touches the state of the process. */
public final class Main {
  private Main() {}

  /** Runs one command, and exits with its code. */
  public static void main(String[] args) {
    Shell shell =
        new Shell(
            new FileInputStream(FileDescriptor.in),
            // Not System.out, which swallows the write errors that must stop an ack.
            new FileOutputStream(FileDescriptor.out),
            new PrintStream(new FileOutputStream(FileDescriptor.err), true, UTF_8),
            System.getenv(),
            Path.of("").toAbsolutePath(),
            // Java cannot ask this of standard error alone, so the launcher does.
            Boolean.getBoolean("okuri.terminal"));
    if (!shell.debugging()) {
      LogManager.getLogManager().reset();
    }
    Thread.setDefaultUncaughtExceptionHandler(
        (thread, error) -> Runtime.getRuntime().halt(Cli.report(error, shell).number()));
    System.exit(Cli.run(shell, Argv.asUtf8(args)).number());
  }
}
