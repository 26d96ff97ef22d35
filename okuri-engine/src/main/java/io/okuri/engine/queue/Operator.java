package io.okuri.engine.queue;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.okuri.CheckReport;
import io.okuri.Damage;
import io.okuri.Finding;
import io.okuri.QueueName;
import io.okuri.QueueOptions;
import io.okuri.QueueSettings;
import io.okuri.QueueStats;
import io.okuri.RedriveOptions;
import io.okuri.engine.model.Definition;
import io.okuri.engine.model.Settings;
import io.okuri.engine.model.ShardState;
import io.okuri.engine.move.Mover;
import io.okuri.engine.move.Redrive;
import io.okuri.engine.port.Futures;
import io.okuri.engine.shard.Audit;
import io.okuri.engine.shard.Browser;
import io.okuri.engine.shard.Shard;
import io.okuri.engine.status.Status;
import io.okuri.engine.transition.Census;
import io.okuri.engine.transition.Library;
import io.okuri.engine.transition.Lifecycle;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import java.util.function.UnaryOperator;

/** What an operator asks of one incarnation of a queue, across its shards. */
public final class Operator {
  private final Node node;
  private final Shards all;
  private final List<Shard> shards;
  private final List<Mover> movers;
  private final long incarnation;

  Operator(Node node, Shards all, Definition definition, List<Mover> movers) {
    this.node = node;
    this.all = all;
    this.shards = all.of(definition);
    this.movers = movers;
    this.incarnation = definition.incarnation();
  }

  public CompletableFuture<QueueSettings> settings() {
    return current(all.root()).thenApply(ShardState::settings);
  }

  public CompletableFuture<QueueSettings> configure(QueueOptions options) {
    return change(settings -> Settings.changed(all.name(), options, settings));
  }

  public CompletableFuture<QueueSettings> setPaused(boolean paused) {
    return change(settings -> Settings.paused(paused, settings));
  }

  public CompletableFuture<Definition> delete() {
    return all.delete(incarnation).whenComplete((deleted, failure) -> node.forgetIfDeleted(all));
  }

  public CompletableFuture<Long> purge() {
    return changeEachShard(
            shard ->
                shard
                    .committer()
                    .submit(Lifecycle.purge(incarnation))
                    .thenApply(
                        count -> {
                          shard.inBackground(shard.collector().collectNow());
                          return count;
                        }))
        .thenApply(Operator::sum);
  }

  /** An earlier queue of this name may have had more shards, to which a stalled node uploaded. */
  public CompletableFuture<Long> gc() {
    return current(all.root())
        .thenCompose(live -> all.everUsed())
        .thenCompose(used -> Futures.each(used, shard -> shard.collector().collectNow()))
        .thenApply(Operator::sum);
  }

  public CompletableFuture<QueueStats> stats() {
    return eachShard(shard -> shard.shelf().consult(this::count))
        .thenCompose(
            parts ->
                deadLetters()
                    .handle(
                        (dead, failure) ->
                            failure == null
                                ? total(parts, dead)
                                : total(parts, 0)
                                    .withDeadLettersError(
                                        "" + Futures.unwrap(failure).getMessage())));
  }

  public CompletableFuture<List<Finding>> status() {
    return stats().thenCompose(stats -> Status.of(shards, stats, node));
  }

  /** One for each shard, on manifests that were read after this call. */
  public CompletableFuture<List<Browser>> browse() {
    return eachShard(shard -> completedFuture(new Browser(shard, Set.of(), /* inOrder= */ false)));
  }

  public CompletableFuture<Long> redrive(RedriveOptions options) {
    return redrive(options, () -> false);
  }

  /** The redrive waits for as long as {@code callerLags} behind its progress. */
  public CompletableFuture<Long> redrive(RedriveOptions options, BooleanSupplier callerLags) {
    if (options.target().equals(Optional.of(all.name()))) {
      throw new IllegalArgumentException(all.name() + " cannot be redriven to itself");
    }
    if (!options.isFromDeadLetterQueue()) {
      return redrive(options, callerLags, Optional.empty());
    }
    return settings()
        .thenCompose(settings -> node.openIfLive(settings.deadLetterQueue()))
        .thenCompose(
            dead ->
                dead.map(
                        queue ->
                            queue.operator().redrive(options, callerLags, Optional.of(all.name())))
                    .orElseGet(() -> completedFuture(0L)));
  }

  public CompletableFuture<Map<String, Object>> inspect() {
    return eachShard(shard -> completedFuture(Inspection.of(shard)))
        .thenApply(manifests -> Inspection.of(all.name(), manifests));
  }

  public CompletableFuture<CheckReport> check() {
    return eachShard(shard -> Audit.of(shard).thenCompose(Audit::withOlderManifests))
        .thenApply(
            audits ->
                new CheckReport(
                    audits.stream().mapToLong(Audit::objects).sum(),
                    audits.stream().mapToLong(Audit::readable).sum(),
                    audits.stream().flatMap(audit -> audit.damage().stream()).toList()));
  }

  public CompletableFuture<List<Damage>> repair() {
    return changeEachShard(
            shard ->
                Audit.of(shard)
                    .thenCompose(
                        audit ->
                            Futures.each(audit.repairs(incarnation), shard.committer()::submit)))
        .thenApply(lists -> lists.stream().flatMap(List::stream).toList());
  }

  private CompletableFuture<QueueSettings> change(UnaryOperator<QueueSettings> change) {
    return all.configure(incarnation, change).thenApply(Definition::settings);
  }

  private CompletableFuture<Long> redrive(
      RedriveOptions options, BooleanSupplier callerLags, Optional<QueueName> diedIn) {
    return eachShard(s -> completedFuture(new Redrive.Source(s, movers.get(s.keys().shard()))))
        .thenCompose(
            new Redrive(node.context(), incarnation, node, options, callerLags, diedIn)::run);
  }

  private QueueStats count(ShardState state, Library library) {
    return new Census(state, node.context().ports().now(), library).stats();
  }

  private CompletableFuture<Long> deadLetters() {
    QueueName name = all.root().ring().state().settings().deadLetterQueue();
    return new Catalog(node.context().ports()).sizeOf(name).thenApply(size -> size.orElse(0));
  }

  private static QueueStats total(List<QueueStats> parts, long deadLetters) {
    QueueStats total =
        new QueueStats(
            parts.stream().mapToLong(QueueStats::ready).sum(),
            parts.stream().mapToLong(QueueStats::inFlight).sum(),
            parts.stream().mapToLong(QueueStats::delayed).sum(),
            deadLetters,
            parts.stream()
                .flatMap(part -> part.oldestReadyAge().stream())
                .max(Duration::compareTo));
    return parts.stream()
        .flatMap(part -> part.oldestUnfinishedAge().stream())
        .max(Duration::compareTo)
        .map(total::withOldestUnfinishedAge)
        .orElse(total);
  }

  private static long sum(List<Long> counts) {
    return counts.stream().mapToLong(Long::longValue).sum();
  }

  private <T> CompletableFuture<List<T>> changeEachShard(
      Function<Shard, CompletableFuture<T>> step) {
    return Futures.allChanges(
        shards.stream()
            .map(shard -> current(shard).thenCompose(state -> step.apply(shard)))
            .toList(),
        "only some of the shards may have been changed");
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
