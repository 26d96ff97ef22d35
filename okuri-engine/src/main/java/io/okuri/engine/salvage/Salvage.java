package io.okuri.engine.salvage;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;

import io.okuri.Finding;
import io.okuri.QueueName;
import io.okuri.QueueOptions;
import io.okuri.QueueSettings;
import io.okuri.SettingsConflictException;
import io.okuri.UnknownOutcomeException;
import io.okuri.engine.context.NodeContext;
import io.okuri.engine.manifest.QueueDefinition;
import io.okuri.engine.manifest.SettingsRules;
import io.okuri.engine.port.Futures;
import io.okuri.engine.port.RetryingStore;
import io.okuri.engine.queue.Node;
import io.okuri.engine.queue.OpenQueue;
import io.okuri.engine.storage.ManifestSlotScan;
import io.okuri.engine.value.Formats;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/** Salvages or discards one queue whose manifests may be lost or ruined. */
public final class Salvage {
  private final Node node;
  private final NodeContext context;
  private final RetryingStore bucket;
  private final QueueName name;
  private final List<Finding> findings = new ArrayList<>();

  public Salvage(Node node, QueueName name) {
    this.node = node;
    this.context = node.context();
    this.bucket = new RetryingStore(context.ports());
    this.name = name;
  }

  /** See {@link Okuri#salvage}. */
  public CompletableFuture<List<Finding>> salvage(QueueOptions options) {
    return rebuild(options, /* keep= */ true)
        .thenCompose(rebuilt -> node.open(name))
        .thenCompose(this::recover)
        .thenApply(recovered -> List.copyOf(findings));
  }

  /** Deletes the queue, whatever state its manifests are in. */
  public CompletableFuture<QueueDefinition> delete() {
    return rebuild(QueueOptions.none(), /* keep= */ false)
        .thenCompose(rebuilt -> node.open(name))
        .thenCompose(queue -> queue.admin().delete());
  }

  private CompletableFuture<Void> rebuild(QueueOptions options, boolean keep) {
    return QueueSurvey.of(bucket, name)
        .thenCompose(
            survey ->
                survey.broken().isEmpty()
                    ? Futures.done()
                    : definitionOf(survey, options, keep)
                        .thenCompose(root -> unfinishedIfFailing(rewrite(survey, root, keep))));
  }

  /**
   * The root goes last, so that a queue that has lost it stays closed until the others are ready.
   */
  private CompletableFuture<Void> rewrite(QueueSurvey survey, QueueDefinition root, boolean keep) {
    CompletableFuture<Void> rewritten = Futures.done();
    List<ManifestSlotScan> broken = new ArrayList<>(survey.broken());
    broken.forEach(
        ring ->
            findings.add(
                new Finding(
                    Finding.Severity.OK, "manifest", "replaced " + ring.damage().get(0).key())));
    Collections.reverse(broken);
    for (ManifestSlotScan ring : broken) {
      int shard = ring.keys().shard();
      // Any other belonged to an earlier queue of this name, which was deleted.
      boolean member =
          root.phase() == QueueDefinition.Phase.LIVE && shard < root.settings().shards();
      QueueDefinition definition =
          !member ? QueueDefinition.NONE : shard == 0 ? root : root.spread();
      ManifestRebuilder rewriter = new ManifestRebuilder(context, ring);
      rewritten =
          rewritten.thenCompose(
              last ->
                  ring.head()
                      .map(rewriter::carryOver)
                      .orElseGet(() -> rewriter.run(definition, keep && member)));
    }
    return rewritten.whenComplete((done, failure) -> node.forget(name));
  }

  private CompletableFuture<QueueDefinition> definitionOf(
      QueueSurvey survey, QueueOptions options, boolean keep) {
    QueueDefinition latest =
        survey.soundRoot().or(survey::latestDefinition).orElse(QueueDefinition.NONE);
    if (latest.phase() == QueueDefinition.Phase.LIVE) {
      SettingsRules.requireMet(name, options, latest.settings());
      return completedFuture(survey.soundRoot().orElseGet(latest::spreadingAgain));
    }
    if (survey.soundRoot().isPresent()) {
      return completedFuture(latest);
    }
    int shards =
        survey.broken().stream().mapToInt(ring -> ring.keys().shard() + 1).max().orElseThrow();
    SettingsEvidence evidence = new SettingsEvidence(bucket, context.loop(), name);
    return (keep ? evidence.gather(survey) : Futures.done())
        .thenApply(gathered -> latest.createdWith(inferSettings(options, shards, evidence)));
  }

  private QueueSettings inferSettings(QueueOptions options, int shards, SettingsEvidence evidence) {
    Optional<Boolean> fifo = evidence.fifo();
    // In doubt it is format 1, since only an upgrade may lock older releases out.
    QueueSettings shown =
        SettingsRules.of(
            name,
            QueueOptions.none()
                .withShards(shards)
                .withFifo(fifo.orElse(false))
                .withFormat(evidence.format2() ? Formats.V2 : 1));
    QueueSettings settings = SettingsRules.apply(name, options, shown);
    if (settings.shards() < shards || settings.fifo() != fifo.orElse(settings.fifo())) {
      throw new SettingsConflictException(
          "the objects of %s show a %s queue, whose number of shards is at least %d"
              .formatted(name, shown.fifo() ? "FIFO" : "standard", shards));
    }
    findings.add(
        new Finding(
            Finding.Severity.WARNING,
            "settings",
            "no manifest was left to tell them, so check these: "
                + SettingsRules.describe(settings)));
    return settings;
  }

  private CompletableFuture<Void> recover(OpenQueue queue) {
    List<SegmentRecovery> shards =
        queue.shards().stream()
            .filter(shard -> shard.state().salvagingThrough().isPresent())
            .map(shard -> new SegmentRecovery(queue, shard))
            .toList();
    CompletableFuture<Void> recovered = Futures.done();
    for (SegmentRecovery shard : shards) {
      recovered = recovered.thenCompose(last -> shard.run());
    }
    return shards.isEmpty()
        ? recovered
        : unfinishedIfFailing(recovered).thenRun(() -> account(shards));
  }

  private void account(List<SegmentRecovery> shards) {
    long damaged = shards.stream().mapToLong(SegmentRecovery::damagedSegments).sum();
    findings.add(
        new Finding(
            Finding.Severity.OK,
            "messages",
            "recovered " + shards.stream().mapToLong(SegmentRecovery::recovered).sum()));
    if (damaged > 0) {
      giveUp("damage", "segments that could not be read in full stay until a purge: " + damaged);
    }
    giveUp(
        "acks",
        "these are lost, so messages may come twice. So may duplicates that a dedup key had kept out, and sends that failed. Attempts start again from zero");
    giveUp(
        "order",
        "it is now that of the senders' clocks, to the millisecond, within FIFO groups too");
    giveUp(
        "small batches",
        "up to 128 KiB of them ride inside a manifest. Any that were only in a lost one are gone");
  }

  private void giveUp(String subject, String detail) {
    findings.add(new Finding(Finding.Severity.WARNING, subject, detail));
  }

  private <T> CompletableFuture<T> unfinishedIfFailing(CompletableFuture<T> work) {
    return Futures.recover(
        work,
        failure ->
            failedFuture(
                new UnknownOutcomeException(
                    "the work on "
                        + name
                        + " is unfinished, and is safe to run again: "
                        + failure.getMessage(),
                    failure)));
  }
}
