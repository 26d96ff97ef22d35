package io.okuri.cli;

import java.util.List;

/** One run of the tool, from its arguments to its exit code. */
final class Cli {
  private Cli() {}

  static ExitCode run(Shell shell, List<String> args) {
    Termination termination = new Termination();
    ExitCode exitCode = run(shell, args, termination);
    termination.commandEnded(exitCode);
    return exitCode;
  }

  private static ExitCode run(Shell shell, List<String> args, Termination termination) {
    try {
      Grammar.Request request = Grammar.parse(args);
      Context context = new Context(shell, request.store(), request.adapters(), termination);
      try (context) {
        request.action().run(context);
      }
      return context.metDamage() ? ExitCode.FAILURE : ExitCode.SUCCESS;
    } catch (RuntimeException | LinkageError e) {
      return report(e, shell);
    }
  }

  /** Tells the user what went wrong, and gives the code to exit with. */
  static ExitCode report(Throwable error, Shell shell) {
    Failure failure = Failure.of(error);
    shell.tell(failure.getMessage());
    if (shell.debugging()) {
      error.printStackTrace(shell.err());
    }
    return failure.exitCode();
  }
}
