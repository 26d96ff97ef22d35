package io.okuri.engine.model;

import io.okuri.Durations;
import io.okuri.QueueName;
import io.okuri.QueueOptions;
import io.okuri.QueueSettings;
import io.okuri.SettingsConflictException;
import java.time.Duration;

/** The defaults of a queue's settings, and how options bear on them. */
public final class Settings {
  public static final QueueSettings DEFAULTS = new QueueSettings(Duration.ofSeconds(30), false);

  private Settings() {}

  public static QueueSettings apply(QueueOptions options, QueueSettings base) {
    return new QueueSettings(
        options.visibility().map(Settings::stored).orElse(base.visibility()), base.paused());
  }

  public static QueueSettings paused(boolean paused, QueueSettings base) {
    return new QueueSettings(base.visibility(), paused);
  }

  /** Refuses options that ask for something other than the queue has. */
  public static void requireMet(QueueName name, QueueOptions options, QueueSettings actual) {
    QueueSettings asked = apply(options, actual);
    if (!asked.equals(actual)) {
      throw new SettingsConflictException(
          "the queue %s exists with visibility %s, not %s"
              .formatted(
                  name,
                  Durations.format(actual.visibility()),
                  Durations.format(asked.visibility())));
    }
  }

  private static Duration stored(Duration duration) {
    return Duration.ofMillis(duration.toMillis());
  }
}
