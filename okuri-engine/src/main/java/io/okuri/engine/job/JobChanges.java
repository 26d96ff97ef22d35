package io.okuri.engine.job;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;

import io.okuri.DamagedObjectException;
import io.okuri.JobChange;
import io.okuri.MessageFilter;
import io.okuri.QueueName;
import io.okuri.engine.browse.MessageBrowser;
import io.okuri.engine.context.NodeContext;
import io.okuri.engine.jobstate.JobRecord;
import io.okuri.engine.port.Futures;
import io.okuri.engine.shard.Shard;
import io.okuri.engine.transition.JobEffect;
import io.okuri.engine.transition.Transition;
import io.okuri.engine.value.JobIds;
import io.okuri.engine.value.Positions;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiFunction;
import org.jspecify.annotations.Nullable;

/**
 * One cancel or retry of the messages that pass a filter: it finds a stretch of them, and commits
 * the change to those. Its caller asks for each step, and so can stop it or show its progress.
 */
public final class JobChanges {
  /** What one step did, and how many messages it examined. */
  public record Step(List<JobChange> changes, long examined) {}

  private record Change(
      @Override UUID id, @Override Outcome outcome, @Override Optional<QueueName> target)
      implements JobChange {}

  private final NodeContext node;
  private final JobLookup jobs;
  private final MessageFilter filter;
  private final BiFunction<Long, Positions, Transition<List<JobEffect>>> change;
  private final Deque<Shard> shards;

  /** The filter's ids that have had no answer yet, with the target of any that was seen leaving. */
  private final Map<UUID, Optional<QueueName>> unanswered = new LinkedHashMap<>();

  private @Nullable MessageBrowser browser;
  private @Nullable DamagedObjectException damage;

  /** The {@code change} takes a lane and some of its positions. */
  public JobChanges(
      NodeContext node,
      JobLookup jobs,
      MessageFilter filter,
      BiFunction<Long, Positions, Transition<List<JobEffect>>> change) {
    this.node = node;
    this.jobs = jobs;
    this.filter = filter;
    this.change = change;
    filter.ids().ifPresent(ids -> ids.forEach(id -> unanswered.put(id, Optional.empty())));
    List<Shard> all = new ArrayList<>(jobs.shards());
    unanswered.keySet().stream()
        .findFirst()
        .ifPresent(id -> Collections.rotate(all, -JobIds.shardOf(id, all.size())));
    this.shards = new ArrayDeque<>(all);
  }

  /** At the end it gives nothing at all. */
  public CompletableFuture<Optional<Step>> next() {
    if (shards.isEmpty() || (filter.ids().isPresent() && unanswered.isEmpty())) {
      return answerFromRecords();
    }
    Shard shard = shards.getFirst();
    CompletableFuture<MessageBrowser> open =
        browser != null
            ? completedFuture(browser)
            : shard
                .current(jobs.incarnation())
                .thenApply(state -> browser = shard.newBrowser(filter));
    return open.thenCompose(search -> search.next(node.limits().recordsAStep()))
        .thenCompose(
            slice -> {
              if (slice.isPresent()) {
                return apply(shard, slice.get());
              }
              shards.remove();
              browser = null;
              return completedFuture(new Step(List.of(), 0));
            })
        .thenApply(Optional::of);
  }

  /** A message that has been relocated meanwhile has no effect. A search by id meets it again. */
  private CompletableFuture<Step> apply(Shard shard, MessageBrowser.Slice slice) {
    slice.losses().forEach(loss -> damage = loss.cause());
    Map<Long, UUID> ids = new HashMap<>();
    slice.messages().forEach(message -> ids.put(message.found().position(), message.id()));
    Positions positions = Positions.of(ids.keySet().stream().mapToLong(position -> position));
    return (ids.isEmpty()
            ? completedFuture(List.<JobEffect>of())
            : shard.submit(change.apply(slice.lane(), positions)))
        .thenApply(
            effects -> {
              List<JobChange> changes = new ArrayList<>();
              for (JobEffect effect : effects) {
                effect.positions().stream()
                    .forEach(
                        position ->
                            answer(requireNonNull(ids.get(position)), effect)
                                .ifPresent(changes::add));
              }
              return new Step(changes, slice.examined());
            });
  }

  /** An id is answered once. If it is leaving, a redrive may already have brought it back. */
  private Optional<JobChange> answer(UUID id, JobEffect effect) {
    if (filter.ids().isPresent() && effect.target().isPresent()) {
      unanswered.replace(id, effect.target());
      return Optional.empty();
    }
    return filter.ids().isEmpty() || unanswered.remove(id) != null
        ? Optional.of(new Change(id, effect.outcome(), effect.target()))
        : Optional.empty();
  }

  private CompletableFuture<Optional<Step>> answerFromRecords() {
    if (damage != null && (filter.ids().isEmpty() || !unanswered.isEmpty())) {
      return failedFuture(damage); // What it was looking for may be among the unreadable.
    }
    List<UUID> some = unanswered.keySet().stream().limit(node.limits().pageExtents()).toList();
    return Futures.each(
            some,
            id -> {
              Optional<QueueName> leavingFor = requireNonNull(unanswered.remove(id));
              return jobs.recordOf(id).thenApply(record -> changeOf(id, leavingFor, record));
            })
        .thenApply(
            changes -> changes.isEmpty() ? Optional.empty() : Optional.of(new Step(changes, 0)));
  }

  private static JobChange changeOf(
      UUID id, Optional<QueueName> leavingFor, Optional<JobRecord> record) {
    if (leavingFor.isPresent()) {
      return new Change(id, JobChange.Outcome.MOVED, leavingFor);
    }
    JobChange.Outcome outcome =
        record
            .map(
                found ->
                    found.target().isPresent()
                        ? JobChange.Outcome.MOVED
                        : JobChange.Outcome.FINISHED)
            .orElse(JobChange.Outcome.NOT_FOUND);
    return new Change(id, outcome, record.flatMap(JobRecord::target));
  }
}
