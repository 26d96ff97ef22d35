package io.okuri.cli.job;

import io.okuri.Durations;
import io.okuri.Message;
import io.okuri.Schedule;
import io.okuri.ScheduleStatus;
import io.okuri.Schedules;
import io.okuri.cli.command.CommandContext;
import io.okuri.cli.command.MessageOptions;
import io.okuri.cli.command.QueueSubcommand;
import io.okuri.cli.console.CommandFailure;
import io.okuri.cli.console.JsonWriter;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

/** The commands that store, steer, list and remove a queue's schedules. */
public final class ScheduleCommands {
  private ScheduleCommands() {}

  /** A command whose second argument is a schedule. */
  abstract static class OnSchedule extends QueueSubcommand {
    @Parameters(
        index = "1",
        paramLabel = "NAME",
        description = "The schedule's name: up to 80 letters, digits, '-', '_' and '.'.")
    String schedule = "";

    final void requireFound(boolean found) {
      if (!found) {
        throw new CommandFailure(name + " has no schedule '" + schedule + "'")
            .and("See 'okuri schedules " + name + "'");
      }
    }
  }

  @Command(
      customSynopsis = {
        "okuri schedule QUEUE NAME (--cron EXPR | --every D) [OPTION...] BODY",
        "   or: okuri schedule QUEUE NAME (--pause | --resume | --run-now)"
      },
      description = {
        "Send a message on a schedule.",
        "The schedule is stored with the queue, and replaces any of that name. It fires while some node receives from the queue, once for all nodes. Storing it again unchanged does nothing."
      },
      footer =
          """

          Examples:
            okuri schedule reports nightly --cron '0 3 * * *' --zone Europe/Paris all
            okuri schedule feeds poll --every 5m --no-catch-up refresh
            okuri schedule reports nightly --run-now""")
  public static final class Put extends OnSchedule {
    @Parameters(
        index = "2",
        arity = "0..1",
        paramLabel = "BODY",
        description =
            "What each run sends, up to 16 KiB. Put -- before one that starts with a dash.")
    @Nullable String body;

    @Mixin TimingOptions timing = new TimingOptions();
    @Mixin MessageOptions message = new MessageOptions();

    @Option(names = "--pause", description = "Stop a stored schedule from firing.")
    boolean pause;

    @Option(names = "--resume", description = "Have it fire again, from its next time.")
    boolean resume;

    @Option(names = "--run-now", description = "Send an extra run of it, and print the run's id.")
    boolean runNow;

    @Override
    public void run(CommandContext context) {
      long actions = Stream.of(pause, resume, runNow).filter(given -> given).count();
      if (actions == 0) {
        store(context);
      } else if (actions > 1 || body != null || timing.isGiven() || message.isGiven()) {
        throw CommandFailure.usage(
            "--pause, --resume and --run-now each go alone, on a schedule that is stored");
      } else {
        steer(context);
      }
    }

    private void store(CommandContext context) {
      Schedule times = timing.toSchedule();
      if (body == null) {
        throw CommandFailure.usage("missing BODY. Pass what each run sends, or '' for nothing");
      }
      Message run = message.toMessage(body);
      ScheduleStatus stored = context.queue(name).schedules().put(schedule, times, run);
      String next = stored.next().map(time -> "next due at " + time).orElse("paused");
      context.out().line("Scheduled %s on %s: %s, %s".formatted(schedule, name, times, next));
    }

    private void steer(CommandContext context) {
      Schedules schedules = context.queue(name).schedules();
      if (runNow) {
        Optional<UUID> id = schedules.runNow(schedule);
        requireFound(id.isPresent());
        context.out().line(id.orElseThrow().toString());
      } else {
        requireFound(pause ? schedules.pause(schedule) : schedules.resume(schedule));
        context
            .out()
            .line((pause ? "Paused" : "Resumed") + " the schedule " + schedule + " of " + name);
      }
    }
  }

  @Command(description = "Print a queue's schedules, as a line of JSON each.")
  public static final class ListAll extends QueueSubcommand {
    @Override
    public void run(CommandContext context) {
      JsonWriter json = new JsonWriter(context.out());
      context.queue(name).schedules().list().forEach(status -> json.line(fieldsOf(status)));
    }

    private static Map<String, Object> fieldsOf(ScheduleStatus status) {
      Schedule times = status.schedule();
      Message message = status.message();
      Map<String, Object> fields = new LinkedHashMap<>();
      fields.put("name", status.name());
      fields.put("cron", times.cron());
      fields.put("every", times.interval().map(Durations::format));
      fields.put("zone", times.zone().getId());
      fields.put("paused", status.paused());
      fields.put("next", status.next());
      fields.put("last", status.last());
      fields.put("lastId", status.lastId());
      fields.put("overlap", times.overlap());
      fields.put("catchUp", times.catchUp());
      fields.put("body", message.body());
      fields.put("attributes", message.attributes());
      fields.put("group", message.group());
      fields.put("tenant", message.tenant());
      fields.put("priority", message.priority());
      fields.put("expireAfter", message.expireAfter().map(Durations::format));
      return fields;
    }
  }

  @Command(description = {"Remove a schedule.", "The runs that it has sent stay."})
  public static final class Remove extends OnSchedule {
    @Override
    public void run(CommandContext context) {
      requireFound(context.queue(name).schedules().remove(schedule));
      context.out().line("Removed the schedule " + schedule + " from " + name);
    }
  }
}
