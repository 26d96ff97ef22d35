package io.okuri.engine.queue;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;

import io.okuri.CheckReport;
import io.okuri.Damage;
import io.okuri.Finding;
import io.okuri.MessageFilter;
import io.okuri.MessagePage;
import io.okuri.QueueName;
import io.okuri.QueueOptions;
import io.okuri.QueueSettings;
import io.okuri.QueueStats;
import io.okuri.RedriveOptions;
import io.okuri.UnknownOutcomeException;
import io.okuri.engine.browse.MessageBrowser;
import io.okuri.engine.browse.ShardAudit;
import io.okuri.engine.context.BackgroundWork;
import io.okuri.engine.job.SearchPageReader;
import io.okuri.engine.manifest.ManifestState;
import io.okuri.engine.manifest.QueueDefinition;
import io.okuri.engine.manifest.SettingsRules;
import io.okuri.engine.manifest.Totals;
import io.okuri.engine.move.MessageMover;
import io.okuri.engine.move.Redrive;
import io.okuri.engine.port.Futures;
import io.okuri.engine.read.LoadedObjectReader;
import io.okuri.engine.read.MessageCounts;
import io.okuri.engine.shard.Shard;
import io.okuri.engine.status.QueueStatus;
import io.okuri.engine.transition.LifecycleTransitions;
import io.okuri.engine.transition.Transition;
import io.okuri.engine.value.Formats;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import java.util.function.UnaryOperator;

/** What an operator asks of one incarnation of a queue, across its shards. */
public final class AdminOperations {
  private final Node node;
  private final BackgroundWork background;
  private final QueueLifecycle lifecycle;
  private final List<Shard> shards;
  private final List<MessageMover> movers;
  private final QueueDefinition definition;
  private final long incarnation;

  AdminOperations(
      Node node, QueueLifecycle lifecycle, QueueDefinition definition, List<MessageMover> movers) {
    this.node = node;
    this.lifecycle = lifecycle;
    this.background = new BackgroundWork(node.context(), lifecycle.name());
    this.shards = lifecycle.of(definition);
    this.movers = movers;
    this.definition = definition;
    this.incarnation = definition.incarnation();
  }

  public CompletableFuture<QueueSettings> settings() {
    return current(lifecycle.root()).thenApply(ManifestState::settings);
  }

  public CompletableFuture<QueueSettings> configure(QueueOptions options) {
    return change(settings -> SettingsRules.changed(lifecycle.name(), options, settings));
  }

  public CompletableFuture<QueueSettings> setPaused(boolean paused) {
    return change(settings -> settings.withPaused(paused))
        .thenCompose(settings -> paused ? completedFuture(settings) : endHoldBack(settings));
  }

  public CompletableFuture<List<QueueDefinition>> holdBack(Duration time) {
    return requireFormat2("holding it back")
        .thenCompose(able -> submitToEachShard(LifecycleTransitions.holdBack(incarnation, time)));
  }

  /** Reads the manifest only if the last that this node saw has the old format. */
  public CompletableFuture<Void> requireFormat2(String what) {
    return Formats.hasV2(lifecycle.root().state().settings())
        ? Futures.done()
        : settings()
            .thenAccept(settings -> SettingsRules.requireFormat2(lifecycle.name(), settings, what));
  }

  private CompletableFuture<QueueSettings> endHoldBack(QueueSettings resumed) {
    if (!Formats.hasV2(resumed)) {
      return completedFuture(resumed);
    }
    return submitToEachShard(LifecycleTransitions.endHoldBack(incarnation))
        .handle(
            (ended, failure) -> {
              if (failure != null) {
                throw new UnknownOutcomeException(
                    lifecycle.name()
                        + " is not paused, but may still be held back: "
                        + Futures.unwrap(failure).getMessage(),
                    Futures.unwrap(failure));
              }
              return resumed;
            });
  }

  private <T> CompletableFuture<List<T>> submitToEachShard(Transition<T> transition) {
    return Futures.allOrUnknownOutcome(
        shards.stream().map(shard -> shard.submit(transition)).toList(),
        "only some of the shards may have been changed");
  }

  /**
   * A dead-letter queue that does not exist yet would take its source's format. So a default one is
   * upgraded second, and a named one, which others may share, is created first.
   */
  public CompletableFuture<QueueSettings> upgrade() {
    return settings()
        .thenCompose(
            old ->
                SettingsRules.hasDefaultDeadLetterQueue(lifecycle.name(), old)
                    ? upgradeAlone().thenCompose(this::upgradeDeadLetterQueue)
                    : node.findDeadLetterQueue(old.deadLetterQueue(), old.format())
                        .thenCompose(exists -> upgradeAlone()));
  }

  private CompletableFuture<QueueSettings> upgradeDeadLetterQueue(QueueSettings source) {
    return Futures.recover(
        node.openIfLive(source.deadLetterQueue())
            .thenCompose(
                dead ->
                    dead.map(queue -> queue.admin().upgradeAlone().thenApply(both -> source))
                        .orElseGet(() -> completedFuture(source))),
        failure ->
            failedFuture(
                new UnknownOutcomeException(
                    lifecycle.name()
                        + " is upgraded, but its dead-letter queue may not be: "
                        + failure.getMessage(),
                    failure)));
  }

  private CompletableFuture<QueueSettings> upgradeAlone() {
    return change(settings -> settings.withFormat(Formats.NEWEST))
        .thenApply(
            settings -> {
              node.defaultFormat().saw(settings.format());
              return settings;
            });
  }

  public CompletableFuture<QueueDefinition> delete() {
    return lifecycle
        .delete(incarnation)
        .whenComplete((deleted, failure) -> node.forgetIfDeleted(lifecycle));
  }

  public CompletableFuture<Long> purge() {
    return purgeBy(LifecycleTransitions.purge(incarnation));
  }

  public CompletableFuture<Long> purgeWithDedupKeys() {
    return purgeBy(LifecycleTransitions.purgeWithDedupKeys(incarnation));
  }

  private CompletableFuture<Long> purgeBy(Transition<Long> purge) {
    return changeEachShard(
            shard ->
                shard
                    .submit(purge)
                    .thenApply(
                        count -> {
                          background.run(shard.collectNow());
                          return count;
                        }))
        .thenApply(AdminOperations::sum);
  }

  /** An earlier queue of this name may have had more shards, to which a stalled node uploaded. */
  public CompletableFuture<Long> gc() {
    return current(lifecycle.root())
        .thenCompose(live -> lifecycle.everUsed())
        .thenCompose(used -> Futures.each(used, shard -> shard.collectNow()))
        .thenApply(AdminOperations::sum);
  }

  public CompletableFuture<QueueStats> stats() {
    return eachShard(shard -> shard.query(this::count))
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
    return stats().thenCompose(stats -> new QueueStatus(node.context(), node).of(shards, stats));
  }

  /** One for each shard, on manifests that were read after this call. */
  public CompletableFuture<List<MessageBrowser>> browse(MessageFilter filter) {
    return eachShard(shard -> completedFuture(shard.newBrowser(filter)));
  }

  public CompletableFuture<MessagePage> page(
      MessageFilter filter, int max, Optional<String> token) {
    return new SearchPageReader(node.context(), shards, incarnation, filter, max).read(token);
  }

  public CompletableFuture<Long> redrive(RedriveOptions options) {
    return redrive(options, () -> false);
  }

  /** The redrive waits while {@code callerLags} behind its progress, and ends if that throws. */
  public CompletableFuture<Long> redrive(RedriveOptions options, BooleanSupplier callerLags) {
    if (options.target().equals(Optional.of(lifecycle.name()))) {
      throw new IllegalArgumentException(lifecycle.name() + " cannot be redriven to itself");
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
                            queue
                                .admin()
                                .redrive(options, callerLags, Optional.of(lifecycle.name())))
                    .orElseGet(() -> completedFuture(0L)));
  }

  public CompletableFuture<Map<String, Object>> inspect() {
    return eachShard(shard -> completedFuture(ManifestDump.of(shard)))
        .thenApply(manifests -> ManifestDump.of(lifecycle.name(), manifests));
  }

  public CompletableFuture<CheckReport> check() {
    return eachShard(
            shard -> shard.newAudit().readAll().thenCompose(ShardAudit::withOlderManifests))
        .thenApply(
            audits ->
                new CheckReport(
                    audits.stream().mapToLong(ShardAudit::objects).sum(),
                    audits.stream().mapToLong(ShardAudit::readable).sum(),
                    audits.stream().flatMap(audit -> audit.damage().stream()).toList()));
  }

  public CompletableFuture<List<Damage>> repair() {
    return changeEachShard(
            shard ->
                shard
                    .newAudit()
                    .readAll()
                    .thenCompose(
                        audit ->
                            Futures.each(
                                audit.repairs(incarnation, background::report), shard::submit)))
        .thenApply(AdminOperations::byObject);
  }

  /** A shared object is repaired once for each lane. */
  private static List<Damage> byObject(List<List<Damage>> repairs) {
    Map<String, Damage> all = new LinkedHashMap<>();
    repairs.stream()
        .flatMap(List::stream)
        .forEach(damage -> all.merge(damage.key(), damage, ShardAudit::sum));
    return List.copyOf(all.values());
  }

  private CompletableFuture<QueueSettings> change(UnaryOperator<QueueSettings> change) {
    return lifecycle.configure(incarnation, change).thenApply(QueueDefinition::settings);
  }

  private CompletableFuture<Long> redrive(
      RedriveOptions options, BooleanSupplier callerLags, Optional<QueueName> source) {
    return eachShard(s -> completedFuture(new Redrive.Source(s, movers.get(s.keys().shard()))))
        .thenCompose(
            new Redrive(node.context(), definition, node, options, callerLags, source)::run);
  }

  private QueueStats count(ManifestState state, LoadedObjectReader reader) {
    return new MessageCounts(state, node.context().ports().now(), reader).stats();
  }

  private CompletableFuture<Long> deadLetters() {
    QueueName name = lifecycle.root().state().settings().deadLetterQueue();
    return new QueueCatalog(node.context().ports()).sizeOf(name).thenApply(size -> size.orElse(0));
  }

  private QueueStats total(List<QueueStats> parts, long deadLetters) {
    QueueStats counts =
        StatsSum.of(parts, deadLetters)
            .withPaused(lifecycle.root().state().settings().paused())
            .withCommits(
                shards.stream()
                    .flatMap(shard -> shard.head().stream())
                    .mapToLong(manifest -> manifest.history().sequence())
                    .sum());
    Totals totals =
        shards.stream()
            .map(shard -> shard.state().sections().totals())
            .reduce(Totals.ZERO, Totals::plus);
    return !Formats.hasV2(lifecycle.root().state().settings())
        ? counts
        : counts.withTotals(
            totals.sent(), totals.acked(), totals.failedAttempts(), totals.deadLettered());
  }

  private static long sum(List<Long> counts) {
    return counts.stream().mapToLong(Long::longValue).sum();
  }

  private <T> CompletableFuture<List<T>> changeEachShard(
      Function<Shard, CompletableFuture<T>> step) {
    return Futures.allOrUnknownOutcome(
        shards.stream()
            .map(shard -> current(shard).thenCompose(state -> step.apply(shard)))
            .toList(),
        "only some of the shards may have been changed");
  }

  private <T> CompletableFuture<List<T>> eachShard(Function<Shard, CompletableFuture<T>> step) {
    return Futures.each(shards, shard -> current(shard).thenCompose(state -> step.apply(shard)));
  }

  private CompletableFuture<ManifestState> current(Shard shard) {
    return shard.current(incarnation);
  }
}
