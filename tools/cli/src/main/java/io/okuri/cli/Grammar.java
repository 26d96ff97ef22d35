package io.okuri.cli;

import static java.util.Objects.requireNonNullElse;

import io.okuri.Durations;
import io.okuri.QueueName;
import io.okuri.Receipt;
import java.time.Duration;
import java.time.Instant;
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

/** Turns arguments into an action, or into a one-line account of what is wrong with them. */
final class Grammar {
  /** What the arguments asked for. */
  record Request(Action action, @Nullable String store, @Nullable String adapters) {}

  private record Entry(String name, Class<? extends Action> type) {}

  /** In the order that help lists them. */
  private static final List<Entry> COMMANDS =
      List.of(
          new Entry("demo", DemoCommand.class),
          new Entry("create", QueueCommands.Create.class),
          new Entry("send", SendCommand.class),
          new Entry("work", WorkCommand.class),
          new Entry("serve", ServeCommand.class),
          new Entry("receive", ReceiveCommand.class),
          new Entry("ack", ReceiptCommands.Ack.class),
          new Entry("nack", ReceiptCommands.Nack.class),
          new Entry("extend", ReceiptCommands.Extend.class),
          new Entry("peek", PeekCommand.class),
          new Entry("stats", StatsCommand.class),
          new Entry("status", StatusCommand.class),
          new Entry("redrive", RedriveCommand.class),
          new Entry("list", QueueCommands.ListAll.class),
          new Entry("configure", QueueCommands.Configure.class),
          new Entry("pause", QueueCommands.Pause.class),
          new Entry("resume", QueueCommands.Resume.class),
          new Entry("purge", QueueCommands.Purge.class),
          new Entry("delete", QueueCommands.Delete.class),
          new Entry("inspect", StorageCommands.Inspect.class),
          new Entry("check", StorageCommands.Check.class),
          new Entry("repair", StorageCommands.Repair.class),
          new Entry("gc", StorageCommands.Gc.class),
          new Entry("doctor", DoctorCommand.class),
          new Entry("certify", CertifyCommand.class),
          new Entry("bench", BenchCommand.class));

  private Grammar() {}

  static Request parse(List<String> args) {
    if (args.isEmpty()) {
      throw Failure.usage("no command was given. Try 'okuri demo', or see 'okuri --help'");
    }
    List<String> words = new ArrayList<>(args);
    if (words.get(0).equals("help")) {
      words.remove(0);
      words.add("--help");
    }
    RootCommand root = new RootCommand();
    try {
      ParseResult result = parser(root, commandName(words)).parseArgs(words.toArray(String[]::new));
      return new Request(action(root, result), root.store, root.adapters);
    } catch (ParameterException e) {
      throw UsageErrors.explain(e);
    }
  }

  private static Action action(RootCommand root, ParseResult result) {
    CommandLine command =
        (result.hasSubcommand() ? result.subcommand() : result).commandSpec().commandLine();
    if (root.version) {
      // Only a jar has a version.
      String version = Grammar.class.getPackage().getImplementationVersion();
      return context -> context.out().line("okuri " + requireNonNullElse(version, "(unpackaged)"));
    }
    if (root.help) {
      return context -> context.out().line(command.getUsageMessage().stripTrailing());
    }
    if (command.getCommand() instanceof Action action) {
      return action;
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
        .registerConverter(Instant.class, converter(Values::time))
        .registerConverter(UUID.class, converter(Values::id))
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
