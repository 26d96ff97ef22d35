package io.okuri.engine.queue;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.okuri.CheckReport;
import io.okuri.Damage;
import io.okuri.QueueSettings;
import io.okuri.QueueStats;
import io.okuri.engine.format.RecordCodec;
import io.okuri.engine.model.Definition;
import io.okuri.engine.model.ShardState;
import io.okuri.engine.port.Futures;
import io.okuri.engine.shard.Audit;
import io.okuri.engine.shard.Browser;
import io.okuri.engine.shard.NodeContext;
import io.okuri.engine.shard.Shard;
import io.okuri.engine.transition.Census;
import io.okuri.engine.transition.Library;
import io.okuri.engine.transition.Lifecycle;
import io.okuri.engine.transition.Loss;
import io.okuri.engine.transition.Reading;
import io.okuri.engine.transition.Upkeep;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.function.UnaryOperator;

/** What an operator asks of one incarnation of a queue, across its shards. */
public final class Operator {
  private final NodeContext node;
  private final Shards all;
  private final List<Shard> shards;
  private final long incarnation;

  Operator(NodeContext node, Shards all, Definition definition) {
    this.node = node;
    this.all = all;
    this.shards = all.of(definition);
    this.incarnation = definition.incarnation();
  }

  public CompletableFuture<QueueSettings> settings() {
    return current(all.root()).thenApply(state -> state.definition().settings());
  }

  public CompletableFuture<QueueSettings> configure(UnaryOperator<QueueSettings> change) {
    return all.configure(incarnation, change).thenApply(Definition::settings);
  }

  public CompletableFuture<Definition> delete() {
    return all.delete(incarnation);
  }

  public CompletableFuture<Long> purge() {
    return sum(
        shard ->
            shard
                .committer()
                .submit(Lifecycle.purge(incarnation))
                .thenApply(
                    count -> {
                      shard.inBackground(shard.collector().collectNow());
                      return count;
                    }));
  }

  public CompletableFuture<Long> gc() {
    return sum(shard -> shard.collector().collectNow());
  }

  public CompletableFuture<QueueStats> stats() {
    return eachShard(shard -> shard.shelf().consult(this::count)).thenApply(Operator::total);
  }

  /** One for each shard, on manifests that were read after this call. */
  public CompletableFuture<List<Browser>> browse() {
    return eachShard(shard -> completedFuture(new Browser(shard)));
  }

  public CompletableFuture<Map<String, Object>> inspect() {
    return eachShard(shard -> completedFuture(Inspection.of(shard)))
        .thenApply(manifests -> Inspection.of(all.name(), manifests));
  }

  public CompletableFuture<CheckReport> check() {
    return eachShard(Audit::of)
        .thenApply(
            audits ->
                new CheckReport(
                    audits.stream().mapToLong(Audit::objects).sum(),
                    audits.stream().mapToLong(Audit::readable).sum(),
                    audits.stream().flatMap(a -> a.losses().stream()).map(Loss::damage).toList()));
  }

  public CompletableFuture<List<Damage>> repair() {
    return eachShard(shard -> Audit.of(shard).thenCompose(audit -> setAside(shard, audit)))
        .thenApply(lists -> lists.stream().flatMap(List::stream).toList());
  }

  private CompletableFuture<List<Damage>> setAside(Shard shard, Audit audit) {
    return Futures.each(
        audit.losses(), loss -> shard.committer().submit(Upkeep.quarantine(incarnation, loss)));
  }

  private QueueStats count(ShardState state, Library library) {
    Census census = new Census(state, node.ports().now());
    Optional<Duration> age =
        Reading.of(state.log(), census.ready(state.log()).take(1), library).found().stream()
            .map(found -> RecordCodec.decode(found.key(), found.parcel().record()).sentAt())
            .map(sentAt -> Duration.between(sentAt, census.now()))
            .map(since -> since.isNegative() ? Duration.ZERO : since)
            .findFirst();
    return new QueueStats(census.ready(), census.inFlight(), census.delayed(), age);
  }

  private static QueueStats total(List<QueueStats> parts) {
    return new QueueStats(
        parts.stream().mapToLong(QueueStats::ready).sum(),
        parts.stream().mapToLong(QueueStats::inFlight).sum(),
        parts.stream().mapToLong(QueueStats::delayed).sum(),
        parts.stream().flatMap(part -> part.oldestReadyAge().stream()).max(Duration::compareTo));
  }

  private CompletableFuture<Long> sum(Function<Shard, CompletableFuture<Long>> step) {
    return eachShard(step).thenApply(counts -> counts.stream().mapToLong(Long::longValue).sum());
  }

  private <T> CompletableFuture<List<T>> eachShard(Function<Shard, CompletableFuture<T>> step) {
    return Futures.each(shards, shard -> current(shard).thenCompose(state -> step.apply(shard)));
  }

  private CompletableFuture<ShardState> current(Shard shard) {
    return shard
        .current()
        .thenApply(
            state -> {
              state.definition().requireLive(incarnation);
              return state;
            });
  }
}
