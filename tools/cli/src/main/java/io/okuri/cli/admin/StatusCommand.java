package io.okuri.cli.admin;

import io.okuri.Finding;
import io.okuri.MessageQueue;
import io.okuri.cli.command.CommandContext;
import io.okuri.cli.command.QueueSubcommand;
import io.okuri.cli.console.HumanText;
import io.okuri.cli.console.JsonWriter;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
    description = {
      "Say why a queue is or is not moving.",
      "Tells who holds what, which groups are blocked, and whether the queue is paused, at its cap,"
          + " damaged or contended. Each line is ok, a warning, or STALLED: messages wait until"
          + " someone acts. Writes nothing."
    })
public final class StatusCommand extends QueueSubcommand {
  @Option(
      names = "--json",
      description = "Print one JSON object, with the queue's figures and rates too.")
  boolean json;

  @Override
  public void run(CommandContext context) {
    MessageQueue queue = context.queue(name);
    if (json) {
      printJson(context, queue);
      return;
    }
    for (Finding finding : queue.admin().status()) {
      String text = HumanText.oneLine(finding.subject() + ": " + finding.detail());
      context.out().line("%-8s %s".formatted(label(finding.severity()), text));
    }
  }

  private static void printJson(CommandContext context, MessageQueue queue) {
    QueueSampler sampler = new QueueSampler(unopened -> queue);
    sampler.read(List.of(queue.name()));
    List<Finding> findings = queue.admin().status();
    QueueSampler.pause(QueueSampler.INTERVAL);
    Map<String, @Nullable Object> all =
        sampler.read(List.of(queue.name())).get(0).orThrow().figures();
    all.put("stalled", findings.stream().anyMatch(f -> f.severity() == Finding.Severity.FAILURE));
    all.put("findings", findings.stream().map(StatusCommand::fieldsOf).toList());
    new JsonWriter(context.out()).line(all);
  }

  private static Map<String, String> fieldsOf(Finding finding) {
    Map<String, String> fields = new LinkedHashMap<>();
    fields.put("severity", label(finding.severity()).toLowerCase(Locale.ROOT));
    fields.put("subject", finding.subject());
    fields.put("detail", finding.detail());
    return fields;
  }

  private static String label(Finding.Severity severity) {
    return switch (severity) {
      case OK -> "ok";
      case UNSEEN, WARNING -> "warning";
      case FAILURE -> "STALLED";
    };
  }
}
