package io.okuri.cli;

import java.time.Duration;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.ScopeType;

/** The tool's own help, and the options that go before or after any command. */
@Command(
    name = "okuri",
    customSynopsis = "okuri [--store URL] COMMAND [ARGUMENT...]",
    description = "%nA durable message queue whose only state is a bucket or a directory.%n",
    commandListHeading = "%nCommands:%n",
    footer =
        """

        Examples:
          okuri create jobs
          okuri send jobs --lines jobs.txt
          okuri work jobs -- ./handle-job.sh

        Durations read 250ms, 30s, 5m, 2h or 7d. A bare number is seconds.
        Exit codes: 0 success, 1 failure, 2 wrong usage, 3 stale receipt,
        4 unknown outcome. For more on a command: okuri COMMAND --help""")
final class RootCommand {
  @Option(
      names = "--store",
      paramLabel = "URL",
      scope = ScopeType.INHERIT,
      order = 100,
      description = {
        "A ./directory, or a URL such as s3://bucket/prefix.",
        "Default: OKURI_STORE, else .okuri in this directory."
      })
  @Nullable String store;

  @Option(
      names = "--adapters",
      paramLabel = "DIR",
      scope = ScopeType.INHERIT,
      order = 101,
      description = {
        "A directory of jars with more adapters.",
        "Default: OKURI_ADAPTERS, else none."
      })
  @Nullable String adapters;

  @Option(
      names = "--peers",
      paramLabel = "WHERE",
      scope = ScopeType.INHERIT,
      order = 102,
      description = {
        "HOST:PORT to listen and perhaps coordinate, 'connect' to only use a coordinator, or 'off'.",
        "Default: OKURI_PEERS, else off."
      })
  @Nullable String peers;

  @Option(
      names = "--advertise",
      paramLabel = "HOST",
      scope = ScopeType.INHERIT,
      order = 103,
      description = {
        "The HOST or HOST:PORT at which peers reach it.",
        "Default: OKURI_ADVERTISE, else where it listens."
      })
  @Nullable String advertise;

  @Option(
      names = "--idle-poll",
      paramLabel = "D",
      scope = ScopeType.INHERIT,
      order = 104,
      description = "The slowest poll of an idle queue. Default: 1s.")
  @Nullable Duration idlePoll;

  @Option(
      names = {"-h", "--help"},
      usageHelp = true,
      scope = ScopeType.INHERIT,
      order = 105,
      description = "Show this help.")
  boolean help;

  @Option(
      names = {"-V", "--version"},
      versionHelp = true,
      order = 106,
      description = "Show the version.")
  boolean version;
}
