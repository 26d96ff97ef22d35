package io.okuri.cli;

import io.okuri.QueueName;
import picocli.CommandLine.Parameters;

/** A command whose first argument is a queue. */
abstract class QueueAction implements Action {
  @Parameters(index = "0", paramLabel = "QUEUE", description = "The queue's name.")
  @SuppressWarnings("NullAway.Init") // Required, so picocli sets it.
  QueueName name;

  /** Refuses to go on unless the user passed {@code --yes}. */
  final void requireYes(boolean yes, String consequence) {
    if (!yes) {
      throw Failure.usage("this " + consequence + ". Add --yes if you mean it");
    }
  }
}
