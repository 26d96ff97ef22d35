package io.okuri.cli.command;

/** A command whose fields picocli has filled in. */
public interface Subcommand {
  /** Runs the command. It fails by throwing. */
  void run(CommandContext context);
}
