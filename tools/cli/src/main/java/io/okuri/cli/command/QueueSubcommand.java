package io.okuri.cli.command;

import io.okuri.QueueName;
import io.okuri.cli.console.CommandFailure;
import picocli.CommandLine.Parameters;

/** A command whose first argument is a queue. */
public abstract class QueueSubcommand implements Subcommand {
  @Parameters(index = "0", paramLabel = "QUEUE", description = "The queue's name.")
  @SuppressWarnings("NullAway.Init")
  public // Required, so picocli sets it.
  QueueName name;

  /** Refuses to go on unless the user passed {@code --yes}. */
  public final void requireYes(boolean yes, String consequence) {
    if (!yes) {
      throw CommandFailure.usage("this " + consequence + ". Add --yes if you mean it");
    }
  }
}
