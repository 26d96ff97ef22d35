package io.okuri.cli.job;

import io.okuri.Schedule;
import io.okuri.cli.console.CommandFailure;
import java.time.Duration;
import java.time.ZoneId;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options that say when a schedule fires. */
final class TimingOptions {
  @Option(
      names = "--cron",
      paramLabel = "EXPR",
      description =
          "Five fields, or six with the second first, or a name such as @daily. Put it in quotes.")
  @Nullable String cron;

  @Option(
      names = "--zone",
      paramLabel = "Z",
      description = "The time zone of --cron, such as Europe/Paris. Default: UTC.")
  @Nullable ZoneId zone;

  @Option(
      names = "--every",
      paramLabel = "D",
      description = "In place of --cron: at each multiple of D since 1970, so 1h is on the hour.")
  @Nullable Duration every;

  @Option(
      names = "--overlap",
      description = "Send a run even while the last is unfinished. By default it is skipped.")
  boolean overlap;

  @Option(
      names = "--no-catch-up",
      description =
          "Make up no run after a time with no receiver. By default the latest is made up.")
  boolean noCatchUp;

  /** Whether any of them was passed. */
  boolean isGiven() {
    return cron != null || zone != null || every != null || overlap || noCatchUp;
  }

  Schedule toSchedule() {
    Schedule schedule = times().withOverlap(overlap).withCatchUp(!noCatchUp);
    return zone == null ? schedule : schedule.withZone(zone);
  }

  private Schedule times() {
    if (cron != null && every != null) {
      throw CommandFailure.usage("--cron and --every contradict each other. Pass one of them");
    }
    if (cron != null) {
      return Schedule.cron(cron);
    }
    if (every != null) {
      return Schedule.every(every);
    }
    throw CommandFailure.usage("missing --cron EXPR or --every D. See 'okuri schedule --help'");
  }
}
