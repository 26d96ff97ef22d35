package io.okuri.console.page;

import io.okuri.JobStatus;
import io.okuri.Message;
import io.okuri.MessageFilter;
import io.okuri.MessageQueue;
import io.okuri.MessageState;
import io.okuri.QueuedMessage;
import io.okuri.console.store.QueueWatches;
import io.okuri.console.store.SharedReads;
import io.okuri.console.web.PageException;
import io.okuri.console.web.PageRequest;
import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.function.BiConsumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** One message while its queue has it, and its record afterwards. */
record JobPage(SharedReads reads, QueueWatches queues, MessageContents contents) {
  record Model(
      String id,
      String stateWord,
      String tone,
      boolean live,
      boolean cancellable,
      boolean retryable,
      String source,
      String deadLetterQueue,
      @Nullable String percent,
      String note,
      String error,
      List<Fact> facts,
      boolean anyAttribute,
      List<Fact> attributes,
      MessageContents.@Nullable Shown body,
      MessageContents.@Nullable Shown result) {}

  void show(PageRequest exchange, String name, UUID id) throws IOException {
    exchange.set("onMessages", true);
    exchange.render(
        "job",
        "Message " + id,
        reads.read(List.of("job", name, id), () -> queues.use(name, queue -> read(queue, id))));
  }

  /** As a file, which no browser will run. */
  void download(PageRequest exchange, String name, UUID id, String part) throws IOException {
    if (contents.hidden()) {
      throw new PageException(403, "Hidden", "This console shows no bodies or results.");
    }
    Optional<byte[]> bytes =
        reads.call(
            () ->
                queues.use(
                    name,
                    queue ->
                        part.equals("body")
                            ? find(queue, id).map(QueuedMessage::body)
                            : queue.job(id).flatMap(JobStatus::result)));
    byte[] found = bytes.orElseThrow(() -> PageException.notFound("It is no longer there."));
    exchange.header("Content-Disposition", "attachment; filename=" + id + "." + part);
    exchange.send("application/octet-stream", found);
  }

  private Model read(MessageQueue queue, UUID id) {
    JobStatus job =
        queue
            .job(id)
            .orElseThrow(
                () ->
                    PageException.notFound(
                        queue.name()
                            + " has no message "
                            + id
                            + ". A finished job is known only for as long as its queue keeps records."));
    boolean finished = job.state().isFinished();
    Optional<QueuedMessage> message = finished ? Optional.empty() : find(queue, id);
    Optional<MessageState> state = message.map(QueuedMessage::state);
    String source =
        message.flatMap(QueuedMessage::deadLetter).map(dead -> dead.source().value()).orElse("");
    List<Fact> attributes = new ArrayList<>();
    message.ifPresent(
        m -> m.attributes().forEach((name, text) -> attributes.add(new Fact(name, text))));
    return new Model(
        id.toString(),
        job.isCancelling()
            ? "being cancelled"
            : source.isEmpty() ? DisplayText.of(job.state()) : "dead letter",
        source.isEmpty() ? toneOf(job.state()) : "bad",
        !finished,
        message.isPresent() && !job.isCancelling(),
        state.filter(List.of(MessageState.DELAYED, MessageState.RETRYING)::contains).isPresent(),
        source,
        List.of(JobStatus.State.FAILED, JobStatus.State.EXPIRED).contains(job.state())
            ? queue.admin().settings().deadLetterQueue().value()
            : "",
        job.progress().isPresent() ? Integer.toString(job.progress().getAsInt()) : null,
        job.progressNote().map(contents::note).orElse(""),
        job.error().map(contents::error).orElse(""),
        factsOf(queue, job, message),
        !attributes.isEmpty(),
        attributes,
        message.map(m -> contents.of(m.body())).orElse(null),
        job.result().map(contents::of).orElse(null));
  }

  private static List<Fact> factsOf(
      MessageQueue queue, JobStatus job, Optional<QueuedMessage> message) {
    List<Fact> facts = new ArrayList<>();
    BiConsumer<String, Optional<Instant>> time =
        (label, at) -> at.ifPresent(known -> facts.add(Fact.of(label, DisplayText.Time.of(known))));
    if (!job.queue().equals(queue.name())) {
      facts.add(new Fact("Moved to", job.queue().value()));
    }
    facts.add(
        message
            .flatMap(QueuedMessage::deadLetter)
            .map(dead -> new Fact("Attempts", dead.attempts() + ", in " + dead.source()))
            .orElse(new Fact("Attempts", Integer.toString(job.attempts()))));
    time.accept("Sent", job.sentAt());
    time.accept("Scheduled for", message.flatMap(QueuedMessage::scheduledFor));
    time.accept("Due", job.dueAt());
    time.accept("Expires", message.flatMap(QueuedMessage::expiresAt));
    time.accept("Started", job.startedAt());
    time.accept("Finished", job.finishedAt());
    message.flatMap(QueuedMessage::tenant).ifPresent(text -> facts.add(new Fact("Tenant", text)));
    message.flatMap(QueuedMessage::group).ifPresent(text -> facts.add(new Fact("Group", text)));
    message
        .filter(m -> m.priority() != Message.DEFAULT_PRIORITY)
        .ifPresent(m -> facts.add(new Fact("Priority", Integer.toString(m.priority()))));
    return facts;
  }

  private static Optional<QueuedMessage> find(MessageQueue queue, UUID id) {
    try (Stream<QueuedMessage> found = queue.peek(MessageFilter.all().withIds(List.of(id)))) {
      return found.findFirst();
    }
  }

  private static String toneOf(JobStatus.State state) {
    return switch (state) {
      case RUNNING, SUCCEEDED -> "good";
      case RETRYING, EXPIRED -> "warn";
      case FAILED -> "bad";
      default -> "quiet";
    };
  }
}
