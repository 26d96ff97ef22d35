package io.okuri.cli.command;

import io.okuri.Durations;
import io.okuri.MessageQueue;
import io.okuri.QueueName;
import io.okuri.QueueSettings;
import io.okuri.cli.console.CommandFailure;

/** What to tell a user whose command depends on a queue's records of finished jobs. */
public final class KeptRecords {
  private KeptRecords() {}

  /** Refuses {@code --result} on a queue that would discard it. */
  public static void requireForResult(MessageQueue queue) {
    QueueSettings settings = queue.admin().settings();
    if (settings.keep().isEmpty()) {
      throw CommandFailure.usage(
          "--result would be lost, since " + noneAreKept(queue.name(), settings));
    }
  }

  /** Says why the queue may not know an id that a send printed. */
  public static String whyUnknown(MessageQueue queue) {
    QueueSettings settings = queue.admin().settings();
    return settings
        .keep()
        .map(
            keep ->
                "Check the id and the queue. A job is forgotten when it is purged, and %s after it has finished"
                    .formatted(Durations.format(keep)))
        .orElseGet(
            () ->
                "A job that has finished or is a dead letter is not known, since "
                    + noneAreKept(queue.name(), settings));
  }

  private static String noneAreKept(QueueName name, QueueSettings settings) {
    String upgrade = settings.format() < 2 ? "'okuri upgrade " + name + " --yes' and " : "";
    return "%s keeps no records. Turn them on with %s'okuri configure %s --keep 1d'"
        .formatted(name, upgrade, name);
  }
}
