package io.okuri.simulation.world;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;

import io.okuri.JobChange;
import io.okuri.JobStatus;
import io.okuri.MessageFilter;
import io.okuri.QueueName;
import io.okuri.RedriveOptions;
import io.okuri.engine.job.JobChanges;
import io.okuri.engine.port.Futures;
import io.okuri.engine.queue.OpenQueue;
import io.okuri.simulation.check.Reply;
import io.okuri.simulation.check.Request;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;

/** Asks after messages by id, waits for them, cancels them and has them retried. */
final class JobDriver extends ClientDriver {
  private static final Reply NOT_FOUND = new Reply.Found("NOT_FOUND", 0, null);

  private final List<Request.ById.Action> actions = new ArrayList<>();

  JobDriver(SimulatedWorld world, SimulatedClient client) {
    super(world, client);
    actions.addAll(
        Collections.nCopies(scenario.has(Feature.STATUS) ? 3 : 0, Request.ById.Action.STATUS));
    actions.addAll(
        Collections.nCopies(scenario.has(Feature.CANCEL) ? 2 : 0, Request.ById.Action.CANCEL));
    actions.addAll(
        Collections.nCopies(scenario.has(Feature.RETRY_NOW) ? 2 : 0, Request.ById.Action.RETRY));
  }

  @Override
  QueueName queue() {
    return Scenario.WORK;
  }

  @Override
  Duration rest() {
    return random.upTo(ofMillis(200L * scenario.nodes()));
  }

  @Override
  CompletableFuture<?> act(SimulatedClient.Handle queue) {
    List<SimulatedWorld.KnownJob> known = world.knownJobs;
    if (known.isEmpty()) {
      return Futures.done();
    }
    SimulatedWorld.KnownJob job =
        random.oneOf(
            known.subList(Math.max(0, known.size() - random.oneOf(3, 30, 3000)), known.size()));
    if (scenario.has(Feature.REDRIVE) && scenario.has(Feature.KEEP) && random.chance(0.1)) {
      // Its record must then lead to the other queue.
      RedriveOptions away = RedriveOptions.to(Scenario.DEAD.value()).withIds(List.of(job.id()));
      return client
          .operate(queue, Request.Admin.REDRIVE, admin -> admin.redrive(away))
          .thenCompose(moved -> ask(queue, job));
    }
    return ask(queue, job);
  }

  private CompletableFuture<?> ask(SimulatedClient.Handle queue, SimulatedWorld.KnownJob job) {
    Request.ById request = new Request.ById(random.oneOf(actions), job.label());
    MessageFilter filter = MessageFilter.all().withIds(List.of(job.id()));
    return switch (request.action()) {
      case STATUS ->
          client.call(queue, request, () -> status(queue.queue(), job.id()), this::replyOf);
      case CANCEL -> {
        world.unwanted.add(job.id());
        yield client.call(
            queue, request, () -> firstChange(queue.queue().cancelling(filter)), this::replyOf);
      }
      case RETRY ->
          client.call(
              queue, request, () -> firstChange(queue.queue().retrying(filter)), this::replyOf);
    };
  }

  private CompletableFuture<Optional<JobStatus>> status(OpenQueue queue, UUID id) {
    return random.chance(0.15) ? queue.waits().await(id, ofSeconds(2)) : queue.jobs().status(id);
  }

  private static CompletableFuture<JobChange> firstChange(JobChanges changes) {
    return changes
        .next()
        .thenCompose(
            step ->
                step.orElseThrow().changes().stream()
                    .findFirst()
                    .map(CompletableFuture::completedFuture)
                    .orElseGet(() -> firstChange(changes)));
  }

  private Reply replyOf(Optional<JobStatus> found) {
    if (found.isEmpty()) {
      return NOT_FOUND;
    }
    JobStatus status = found.get();
    world.coverage.sawIf(status.progress().isPresent(), RarePath.PROGRESS_SEEN);
    world.coverage.sawIf(status.state() == JobStatus.State.EXPIRED, RarePath.EXPIRY_SEEN);
    world.coverage.sawIf(
        !status.queue().equals(Scenario.WORK), RarePath.JOB_FOLLOWED_TO_ANOTHER_QUEUE);
    return new Reply.Found(
        status.state().name(),
        status.attempts(),
        status.resultText().map(CallTranslator::labelOf).orElse(null));
  }

  private Reply replyOf(JobChange change) {
    world.coverage.sawIf(change.outcome() == JobChange.Outcome.SIGNALLED, RarePath.CLAIM_CANCELLED);
    return new Reply.Found(change.outcome().name(), 0, null);
  }
}
