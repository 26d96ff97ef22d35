package io.okuri.cli;

import static java.util.Objects.requireNonNullElse;

import io.okuri.Durations;
import io.okuri.QueueName;
import io.okuri.Receipt;
import io.okuri.cli.admin.QueueCommands;
import io.okuri.cli.admin.RedriveCommand;
import io.okuri.cli.admin.StatsCommand;
import io.okuri.cli.admin.StatusCommand;
import io.okuri.cli.admin.StorageCommands;
import io.okuri.cli.command.FleetFlags;
import io.okuri.cli.command.OptionValues;
import io.okuri.cli.command.Subcommand;
import io.okuri.cli.console.CommandFailure;
import io.okuri.cli.diagnose.BenchCommand;
import io.okuri.cli.diagnose.CertifyCommand;
import io.okuri.cli.diagnose.DoctorCommand;
import io.okuri.cli.job.ChangeCommands;
import io.okuri.cli.job.JobCommand;
import io.okuri.cli.job.ScheduleCommands;
import io.okuri.cli.receive.PeekCommand;
import io.okuri.cli.receive.ReceiptCommands;
import io.okuri.cli.receive.ReceiveCommand;
import io.okuri.cli.send.SendCommand;
import io.okuri.cli.serve.ConsoleCommand;
import io.okuri.cli.serve.CoordinateCommand;
import io.okuri.cli.serve.ServeCommand;
import io.okuri.cli.work.WorkCommand;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.ITypeConverter;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.ParseResult;
import picocli.CommandLine.TypeConversionException;

/** Turns arguments into a subcommand, or into a one-line account of what is wrong with them. */
final class CommandParser {
  /** What the arguments asked for. */
  record ParsedCommand(
      Subcommand subcommand, @Nullable String store, @Nullable String adapters, FleetFlags fleet) {}

  private record Entry(String name, Class<? extends Subcommand> type) {}

  /** In the order that help lists them. */
  private static final List<Entry> COMMANDS =
      List.of(
          new Entry("demo", DemoCommand.class),
          new Entry("create", QueueCommands.Create.class),
          new Entry("send", SendCommand.class),
          new Entry("work", WorkCommand.class),
          new Entry("serve", ServeCommand.class),
          new Entry("console", ConsoleCommand.class),
          new Entry("coordinate", CoordinateCommand.class),
          new Entry("receive", ReceiveCommand.class),
          new Entry("ack", ReceiptCommands.Ack.class),
          new Entry("nack", ReceiptCommands.Nack.class),
          new Entry("extend", ReceiptCommands.Extend.class),
          new Entry("peek", PeekCommand.class),
          new Entry("job", JobCommand.class),
          new Entry("cancel", ChangeCommands.Cancel.class),
          new Entry("retry", ChangeCommands.Retry.class),
          new Entry("schedule", ScheduleCommands.Put.class),
          new Entry("schedules", ScheduleCommands.ListAll.class),
          new Entry("unschedule", ScheduleCommands.Remove.class),
          new Entry("stats", StatsCommand.class),
          new Entry("status", StatusCommand.class),
          new Entry("redrive", RedriveCommand.class),
          new Entry("list", QueueCommands.ListAll.class),
          new Entry("configure", QueueCommands.Configure.class),
          new Entry("pause", QueueCommands.Pause.class),
          new Entry("resume", QueueCommands.Resume.class),
          new Entry("upgrade", QueueCommands.Upgrade.class),
          new Entry("purge", QueueCommands.Purge.class),
          new Entry("delete", QueueCommands.Delete.class),
          new Entry("inspect", StorageCommands.Inspect.class),
          new Entry("check", StorageCommands.Check.class),
          new Entry("repair", StorageCommands.Repair.class),
          new Entry("gc", StorageCommands.Gc.class),
          new Entry("doctor", DoctorCommand.class),
          new Entry("certify", CertifyCommand.class),
          new Entry("bench", BenchCommand.class));

  private CommandParser() {}

  static ParsedCommand parse(List<String> args) {
    if (args.isEmpty()) {
      throw CommandFailure.usage("no command was given. Try 'okuri demo', or see 'okuri --help'");
    }
    List<String> words = new ArrayList<>(args);
    if (words.get(0).equals("help")) {
      words.remove(0);
      words.add("--help");
    }
    RootCommand root = new RootCommand();
    try {
      ParseResult result = parser(root, commandName(words)).parseArgs(words.toArray(String[]::new));
      return new ParsedCommand(
          subcommand(root, result),
          root.store,
          root.adapters,
          new FleetFlags(root.peers, root.advertise, root.idlePoll));
    } catch (ParameterException e) {
      throw UsageErrors.explain(e);
    }
  }

  private static Subcommand subcommand(RootCommand root, ParseResult result) {
    CommandLine command =
        (result.hasSubcommand() ? result.subcommand() : result).commandSpec().commandLine();
    if (root.version) {
      // Only a jar has a version.
      String version = CommandParser.class.getPackage().getImplementationVersion();
      return context -> context.out().line("okuri " + requireNonNullElse(version, "(unpackaged)"));
    }
    if (root.help) {
      return context -> context.out().line(command.getUsageMessage().stripTrailing());
    }
    if (command.getCommand() instanceof Subcommand subcommand) {
      return subcommand;
    }
    throw new ParameterException(command, "no command was given");
  }

  /** The word in the command's place, or nothing if an option of the tool's own comes first. */
  private static String commandName(List<String> words) {
    int at = words.get(0).equals("--store") ? 2 : words.get(0).startsWith("--store=") ? 1 : 0;
    return at < words.size() ? words.get(at) : "";
  }

  private static CommandLine parser(RootCommand root, String commandName) {
    // Reading a command's annotations is slow, so read only those of the one that will run.
    List<Entry> named = COMMANDS.stream().filter(e -> e.name().equals(commandName)).toList();
    CommandLine parser = new CommandLine(root);
    for (Entry entry : named.isEmpty() ? COMMANDS : named) {
      parser.addSubcommand(entry.name(), entry.type());
    }
    parser.getCommandSpec().usageMessage().sortOptions(false);
    for (CommandLine command : parser.getSubcommands().values()) {
      command
          .getCommandSpec()
          .usageMessage()
          .sortOptions(false)
          .sortSynopsis(false)
          .descriptionHeading("%n")
          .parameterListHeading("%n");
    }
    return parser
        .setExpandAtFiles(false)
        .setPosixClusteredShortOptionsAllowed(false) // Or the body "-hello" would ask for help.
        .registerConverter(QueueName.class, converter(QueueName::new))
        .registerConverter(Receipt.class, converter(Receipt::new))
        .registerConverter(Duration.class, converter(Durations::parse))
        .registerConverter(Instant.class, converter(OptionValues::time))
        .registerConverter(ZoneId.class, converter(OptionValues::zone))
        .registerConverter(UUID.class, converter(OptionValues::id))
        .registerConverter(Integer.class, text -> wholeNumber(text, Integer::valueOf))
        .registerConverter(Long.class, text -> wholeNumber(text, Long::valueOf));
  }

  private static <T> T wholeNumber(String text, Function<String, T> parse) {
    try {
      return parse.apply(text);
    } catch (NumberFormatException e) {
      throw new TypeConversionException("'" + text + "' is not a whole number");
    }
  }

  private static <T> ITypeConverter<T> converter(Function<String, T> parse) {
    return text -> {
      try {
        return parse.apply(text);
      } catch (IllegalArgumentException e) {
        throw new TypeConversionException(e.getMessage());
      }
    };
  }
}
