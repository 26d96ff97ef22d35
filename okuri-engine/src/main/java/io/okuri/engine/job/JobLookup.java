package io.okuri.engine.job;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.okuri.JobStatus;
import io.okuri.MessageState;
import io.okuri.QueueName;
import io.okuri.engine.browse.FoundMessage;
import io.okuri.engine.context.NodeContext;
import io.okuri.engine.hold.ClaimedPosition;
import io.okuri.engine.hold.Hold;
import io.okuri.engine.hold.Progress;
import io.okuri.engine.jobstate.JobRecord;
import io.okuri.engine.jobstate.JobResult;
import io.okuri.engine.manifest.ManifestState;
import io.okuri.engine.port.Futures;
import io.okuri.engine.read.JobRecordLookup;
import io.okuri.engine.read.LoadedObjectReader;
import io.okuri.engine.shard.Shard;
import io.okuri.engine.transition.DueWork;
import io.okuri.engine.value.Bytes;
import io.okuri.engine.value.JobIds;
import io.okuri.engine.value.JobKey;
import java.time.Instant;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;

/** Finds a job by its id: among a queue's records, or where it is while it is unsettled. */
public final class JobLookup {
  /** How many redrives from queue to queue a lookup follows. */
  private static final int MAX_HOPS = 4;

  /** Finds the lookup of another queue, if that exists. */
  public interface Directory {
    CompletableFuture<Optional<JobLookup>> find(QueueName name);
  }

  private final NodeContext node;
  private final List<Shard> shards;
  private final long incarnation;
  private final Directory queues;
  private final Map<Shard, UnsettledSearch> searches = new HashMap<>();

  public JobLookup(NodeContext node, List<Shard> shards, long incarnation, Directory queues) {
    this.node = node;
    this.shards = shards;
    this.incarnation = incarnation;
    this.queues = queues;
  }

  public CompletableFuture<Optional<JobStatus>> status(UUID id) {
    return find(id).thenApply(found -> found.map(JobSnapshot::status));
  }

  CompletableFuture<Optional<JobSnapshot>> find(UUID id) {
    return find(id, 0);
  }

  List<Shard> shards() {
    return shards;
  }

  long incarnation() {
    return incarnation;
  }

  /** A job's latest record, in the manifests that this node has seen. */
  CompletableFuture<Optional<JobRecord>> recordOf(UUID id) {
    return Futures.each(shards, shard -> shard.query((state, reader) -> record(id, state, reader)))
        .thenApply(
            found ->
                found.stream()
                    .flatMap(Optional::stream)
                    .max(Comparator.comparingLong(record -> record.key().moves())));
  }

  /**
   * The record in a manifest that has just been read, if it says that the job has ended for good.
   */
  CompletableFuture<Optional<JobSnapshot>> lastRecordIn(Shard shard, UUID id) {
    return recordIn(shard, id).thenApply(found -> found.filter(JobSnapshot::isLastCopy));
  }

  private CompletableFuture<Optional<JobSnapshot>> find(UUID id, int hops) {
    Shard home = shards.get(JobIds.shardOf(id, shards.size()));
    return findIn(home, id)
        .thenCompose(
            first ->
                first.filter(JobSnapshot::isLastCopy).isPresent()
                    ? completedFuture(first)
                    : Futures.each(
                            shards,
                            shard ->
                                shard.equals(home) ? completedFuture(first) : findIn(shard, id))
                        .thenApply(all -> JobSnapshot.latest(all.stream())))
        .thenCompose(
            found ->
                found.filter(JobSnapshot::isElsewhere).isPresent()
                    ? follow(found.get(), hops)
                    : completedFuture(found));
  }

  private CompletableFuture<Optional<JobSnapshot>> follow(JobSnapshot moved, int hops) {
    CompletableFuture<Optional<JobLookup>> target =
        hops < MAX_HOPS
            ? queues.find(moved.target().orElseThrow())
            : completedFuture(Optional.empty());
    return target
        .thenCompose(
            queue ->
                queue
                    .map(jobs -> jobs.find(moved.status().id(), hops + 1))
                    .orElseGet(() -> completedFuture(Optional.empty())))
        .thenApply(
            there ->
                there
                    .filter(later -> later.moves() > moved.moves())
                    .or(() -> moved.place().map(stillHere -> moved)));
  }

  private CompletableFuture<Optional<JobSnapshot>> findIn(Shard shard, UUID id) {
    return lookIn(shard, id).thenCompose(found -> endIfOverdue(shard, id, found));
  }

  private CompletableFuture<Optional<JobSnapshot>> lookIn(Shard shard, UUID id) {
    return shard
        .current(incarnation)
        .thenCompose(state -> lastRecordIn(shard, id))
        .thenCompose(
            ended -> ended.isPresent() ? completedFuture(ended) : searchThenRecords(shard, id));
  }

  /** The records are asked again after a search, since the job may have finished during it. */
  private CompletableFuture<Optional<JobSnapshot>> searchThenRecords(Shard shard, UUID id) {
    return search(shard, id)
        .thenCompose(
            found ->
                found.filter(JobSnapshot::isLastCopy).isPresent()
                    ? completedFuture(found)
                    : recordIn(shard, id)
                        .thenApply(record -> JobSnapshot.latest(Stream.of(found, record))));
  }

  /** Ends a job whose time is up, and looks again. If it may not write, the job stays as found. */
  private CompletableFuture<Optional<JobSnapshot>> endIfOverdue(
      Shard shard, UUID id, Optional<JobSnapshot> found) {
    JobSnapshot.Place place = found.flatMap(JobSnapshot::place).orElse(null);
    if (place == null || place.endsAt().filter(at -> !at.isAfter(node.ports().now())).isEmpty()) {
      return completedFuture(found);
    }
    return Futures.either(
        shard.submit(DueWork.endOverdue(incarnation, place.lane(), place.position())),
        ended -> lookIn(shard, id),
        mayNotWrite -> completedFuture(found));
  }

  private CompletableFuture<Optional<JobSnapshot>> recordIn(Shard shard, UUID id) {
    return shard.query(
        (state, reader) ->
            record(id, state, reader)
                .map(
                    record ->
                        sightingOf(
                            shard,
                            record,
                            record.result().map(result -> bytesOf(result, reader)),
                            Optional.empty())));
  }

  /** Every search that finds nothing ends here, so this notices a deletion during the search. */
  private Optional<JobRecord> record(UUID id, ManifestState state, LoadedObjectReader reader) {
    state.definition().requireLive(incarnation);
    return JobRecordLookup.find(id, state, node.ports().now(), reader);
  }

  private CompletableFuture<Optional<JobSnapshot>> search(Shard shard, UUID id) {
    return searches
        .computeIfAbsent(
            shard,
            unsearched ->
                new UnsettledSearch(
                    node.loop(),
                    shard,
                    copy -> shard.query((state, reader) -> sightingOf(shard, copy, state, reader))))
        .find(id);
  }

  private JobSnapshot sightingOf(
      Shard shard, FoundMessage message, ManifestState state, LoadedObjectReader reader) {
    JobKey key = message.found().record().key();
    boolean running = message.state() == MessageState.IN_FLIGHT;
    Optional<Instant> endsAt =
        message.isCancelled() && !running ? Optional.of(node.ports().now()) : message.expiresAt();
    Optional<JobSnapshot.Place> place =
        Optional.of(
            new JobSnapshot.Place(shard, message.lane(), message.found().position(), endsAt));
    if (isLeaving(message)) {
      return sightingOf(
          shard,
          JobRecord.ofLeaving(key, message.hold().orElseThrow(), node.ports().now()),
          Optional.empty(),
          place);
    }
    Optional<Progress> progress =
        message
            .hold()
            .filter(hold -> running && state.settings().keep().isPresent())
            .flatMap(
                claim ->
                    claim
                        .lease()
                        .map(
                            lease ->
                                reader
                                    .lease(lease)
                                    .progress()
                                    .get(
                                        new ClaimedPosition(
                                            claim.status().token(), message.found().position()))));
    return new JobSnapshot(
        JobView.of(shard.keys().queue(), message, progress), key.moves(), Optional.empty(), place);
  }

  private static JobSnapshot sightingOf(
      Shard shard, JobRecord record, Optional<Bytes> result, Optional<JobSnapshot.Place> place) {
    return new JobSnapshot(
        JobView.of(shard.keys().queue(), record, result),
        record.key().moves(),
        record.target(),
        place);
  }

  private static Bytes bytesOf(JobResult result, LoadedObjectReader reader) {
    return result instanceof JobResult.Uploaded uploaded
        ? reader.result(uploaded)
        : Bytes.wrap(((JobResult.Inline) result).value().copy());
  }

  private static boolean isLeaving(FoundMessage message) {
    return message.hold().filter(Hold::isLeaving).isPresent();
  }
}
