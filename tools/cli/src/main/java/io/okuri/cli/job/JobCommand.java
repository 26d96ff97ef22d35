package io.okuri.cli.job;

import io.okuri.JobStatus;
import io.okuri.MessageQueue;
import io.okuri.cli.command.CommandContext;
import io.okuri.cli.command.KeptRecords;
import io.okuri.cli.command.QueueSubcommand;
import io.okuri.cli.console.CommandFailure;
import io.okuri.cli.console.JsonWriter;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;
import picocli.CommandLine.Parameters;

@Command(
    customSynopsis = "okuri job QUEUE ID [--wait D]",
    description = {
      "Print a job's state and result as JSON.",
      "A finished job is known only for as long as the queue's --keep says. The exit code is 1 if the job is not known, and 0 in any state."
    },
    footer =
        """

        Example:
          okuri job jobs "$(okuri send jobs 'resize 1.png')" --wait 5m""")
public final class JobCommand extends QueueSubcommand {
  @Parameters(index = "1", paramLabel = "ID", description = "As send printed it.")
  @SuppressWarnings("NullAway.Init") // Required, so picocli sets it.
  UUID id;

  @Option(
      names = "--wait",
      paramLabel = "D",
      description = "Wait up to this long for it to finish, and then print it as it stands.")
  Duration wait = Duration.ZERO;

  @Override
  public void run(CommandContext context) {
    MessageQueue queue = context.queue(name);
    Optional<JobStatus> status = wait.isZero() ? queue.job(id) : queue.awaitJob(id, wait).join();
    if (status.isEmpty()) {
      throw new CommandFailure("the job " + id + " was not found in " + name)
          .and(KeptRecords.whyUnknown(queue));
    }
    new JsonWriter(context.out()).line(fieldsOf(status.get()));
  }

  private static Map<String, Object> fieldsOf(JobStatus job) {
    Map<String, Object> fields = new LinkedHashMap<>();
    fields.put("id", job.id());
    fields.put("queue", job.queue().value());
    fields.put("state", JsonWriter.word(job.state()));
    fields.put("attempts", job.attempts());
    fields.put("progress", job.progress().stream().boxed().findFirst());
    fields.put("progressNote", job.progressNote());
    fields.put("cancelling", job.isCancelling());
    fields.put("result", job.result());
    fields.put("error", job.error());
    fields.put("sentAt", job.sentAt());
    fields.put("dueAt", job.dueAt());
    fields.put("startedAt", job.startedAt());
    fields.put("finishedAt", job.finishedAt());
    return fields;
  }
}
