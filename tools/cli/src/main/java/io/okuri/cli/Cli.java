package io.okuri.cli;

import io.okuri.cli.command.CommandContext;
import io.okuri.cli.command.GracefulShutdown;
import io.okuri.cli.console.CallerEnvironment;
import io.okuri.cli.console.CommandFailure;
import io.okuri.cli.console.ExitCode;
import java.util.List;

/** One run of the tool, from its arguments to its exit code. */
final class Cli {
  private Cli() {}

  static ExitCode run(CallerEnvironment caller, List<String> args) {
    GracefulShutdown shutdown = new GracefulShutdown();
    ExitCode exitCode = run(caller, args, shutdown);
    shutdown.commandEnded(exitCode);
    return exitCode;
  }

  private static ExitCode run(
      CallerEnvironment caller, List<String> args, GracefulShutdown shutdown) {
    try {
      CommandParser.ParsedCommand parsed = CommandParser.parse(args);
      CommandContext context =
          new CommandContext(caller, parsed.store(), parsed.adapters(), parsed.fleet(), shutdown);
      try (context) {
        parsed.subcommand().run(context);
      }
      return context.metDamage() ? ExitCode.FAILURE : ExitCode.SUCCESS;
    } catch (RuntimeException | LinkageError e) {
      return report(e, caller);
    }
  }

  /** Tells the user what went wrong, and gives the code to exit with. */
  static ExitCode report(Throwable error, CallerEnvironment caller) {
    CommandFailure failure = CommandFailure.of(error);
    caller.tell(failure.getMessage());
    if (caller.debugging()) {
      error.printStackTrace(caller.err());
    }
    return failure.exitCode();
  }
}
