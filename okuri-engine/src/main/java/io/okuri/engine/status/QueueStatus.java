package io.okuri.engine.status;

import static io.okuri.Finding.Severity.FAILURE;
import static io.okuri.Finding.Severity.OK;
import static io.okuri.Finding.Severity.WARNING;

import io.okuri.Damage;
import io.okuri.Finding;
import io.okuri.QueueName;
import io.okuri.QueueStats;
import io.okuri.engine.browse.ShardAudit;
import io.okuri.engine.context.NodeContext;
import io.okuri.engine.hold.Hold;
import io.okuri.engine.manifest.QuarantineEntry;
import io.okuri.engine.move.MoveTarget;
import io.okuri.engine.port.Futures;
import io.okuri.engine.port.RetryingStore;
import io.okuri.engine.shard.Shard;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;

/** The findings about a queue as a whole, followed by those about each shard. */
public final class QueueStatus {
  /** Ready messages that are this old, with none in flight, suggest that nobody is receiving. */
  private static final Duration NEGLECT = Duration.ofMinutes(1);

  /** Ready messages that are this old are late, though others are being worked on. */
  private static final Duration LATE = Duration.ofMinutes(5);

  /** The subjects of findings that do not say why ready messages wait. */
  private static final Set<String> BESIDE_THE_POINT =
      Set.of("garbage", "retries", SharingFindings.FLOOD);

  private final NodeContext node;
  private final MoveTarget.Directory targets;

  public QueueStatus(NodeContext node, MoveTarget.Directory targets) {
    this.node = node;
    this.targets = targets;
  }

  /** Takes shards whose manifests have just been read. */
  public CompletableFuture<List<Finding>> of(List<Shard> shards, QueueStats stats) {
    return Futures.each(shards, shard -> of(shard))
        .thenCombine(
            storeFailures()
                .thenCombine(
                    FleetFindings.of(node, shards),
                    (store, fleet) -> Stream.concat(store.stream(), fleet.stream()).toList()),
            (byShard, ofStore) -> {
              List<Finding> causes = new ArrayList<>(ofStore);
              causes.addAll(SharingFindings.of(shards.get(0).state(), stats, node.ports().now()));
              for (int i = 0; i < shards.size(); i++) {
                String where = shards.size() == 1 ? "" : "in shard " + i + ", ";
                byShard
                    .get(i)
                    .forEach(
                        f ->
                            causes.add(new Finding(f.severity(), f.subject(), where + f.detail())));
              }
              return Stream.concat(overall(shards, stats, causes).stream(), causes.stream())
                  .toList();
            });
  }

  private static List<Finding> overall(List<Shard> shards, QueueStats stats, List<Finding> causes) {
    List<Finding> findings = new ArrayList<>();
    Duration age = stats.oldestReadyAge().orElse(Duration.ZERO);
    boolean explained =
        causes.stream()
            .anyMatch(
                cause -> cause.severity() != OK && !BESIDE_THE_POINT.contains(cause.subject()));
    findings.add(
        new Finding(
            OK,
            "messages",
            "%d ready%s, %d in flight, %d delayed"
                .formatted(
                    stats.ready(),
                    stats.ready() == 0 ? "" : " (the oldest for " + FindingText.about(age) + ")",
                    stats.inFlight(),
                    stats.delayed())));
    if (shards.stream().anyMatch(shard -> shard.state().settings().paused())) {
      findings.add(
          new Finding(FAILURE, "paused", "nothing is delivered until the queue is resumed"));
    } else if (age.compareTo(NEGLECT) >= 0 && stats.inFlight() == 0 && !explained) {
      findings.add(
          new Finding(
              WARNING,
              "receivers",
              "messages are ready and none is claimed. Is a consumer running?"));
    } else if (age.compareTo(LATE) >= 0 && !explained) {
      findings.add(
          new Finding(
              WARNING,
              "backlog",
              "the oldest ready message has waited "
                  + FindingText.about(age)
                  + ". Consumers are too few, or too slow"));
    }
    stats
        .deadLettersError()
        .ifPresent(
            error ->
                findings.add(
                    new Finding(
                        WARNING,
                        "dead letters",
                        "the dead-letter queue cannot be read, so none can be counted or moved there: "
                            + error)));
    if (stats.deadLetters() > 0) {
      findings.add(
          new Finding(
              WARNING,
              "dead letters",
              "%s has %s. Peek there to see why, and redrive to try again"
                  .formatted(
                      shards.get(0).state().settings().deadLetterQueue(),
                      FindingText.messages(stats.deadLetters()))));
    }
    return findings;
  }

  /** Such as a full disk. The rest of what a store says of itself is for the doctor. */
  private CompletableFuture<List<Finding>> storeFailures() {
    return new RetryingStore(node.ports())
        .describe()
        .handle(
            (store, unseen) ->
                unseen != null
                    ? List.of()
                    : store.findings().stream().filter(f -> f.severity() == FAILURE).toList());
  }

  private CompletableFuture<List<Finding>> of(Shard shard) {
    return Futures.all(
            List.of(
                shard.query(
                    (state, reader) -> new HoldFindings(node, shard, state, reader).findings()),
                shard.newAudit().readFront().thenApply(audit -> damage(shard, audit)),
                moves(shard),
                GarbageCheck.of(node, shard)))
        .thenApply(lists -> lists.stream().flatMap(List::stream).toList());
  }

  private static List<Finding> damage(Shard shard, ShardAudit audit) {
    List<Finding> findings = new ArrayList<>();
    for (ShardAudit.Loss loss : audit.byObject()) {
      Damage damage = loss.damage();
      findings.add(
          new Finding(
              FAILURE,
              "damage",
              "%s holds up %s, since %s. %s"
                  .formatted(
                      damage.key(),
                      FindingText.messages(damage.messages()),
                      damage.problem(),
                      loss.isRefusal()
                          ? "Allow access to it, or bring it back from the archive"
                          : "Restore it, or run check and repair")));
    }
    List<QuarantineEntry> setAside = shard.state().quarantine();
    if (shard.state().salvagingThrough().isPresent()) {
      findings.add(
          new Finding(
              FAILURE,
              "salvage",
              "the messages of a lost manifest are not all back. Unless a repair is running, run it again"));
    } else if (!setAside.isEmpty()) {
      long lost = setAside.stream().mapToLong(QuarantineEntry::messages).sum();
      findings.add(
          new Finding(
              OK,
              "repairs",
              "repair gave up " + FindingText.messages(lost) + ". Inspect lists the objects"));
    }
    return findings;
  }

  private CompletableFuture<List<Finding>> moves(Shard shard) {
    Instant now = node.ports().now();
    Map<QueueName, Long> counts = new TreeMap<>();
    Set<QueueName> overdue = new HashSet<>();
    Set<QueueName> mustExist = new HashSet<>();
    shard
        .state()
        .holds()
        .forEach(
            (hold, positions) -> {
              if (hold.status() instanceof Hold.Leaving leaving) {
                counts.merge(leaving.target(), positions.size(), Long::sum);
                if (!hold.hidden().contains(now)) {
                  overdue.add(leaving.target());
                }
                if (leaving.error().isEmpty()) {
                  mustExist.add(leaving.target());
                }
              }
            });
    return Futures.each(
        counts.entrySet(),
        move -> {
          QueueName target = move.getKey();
          String what = FindingText.messages(move.getValue()) + " on the way to " + target;
          return targets
              .exists(target)
              .handle(
                  (exists, failure) -> {
                    if (failure != null) {
                      return stuck(
                          what, "which cannot be read: " + Futures.unwrap(failure).getMessage());
                    } else if (!exists && mustExist.contains(target)) {
                      return stuck(what, "which does not exist");
                    }
                    return overdue.contains(target)
                        ? stuck(
                            what, "which cannot be written, unless no node has been running to try")
                        : new Finding(OK, "move", what);
                  });
        });
  }

  private static Finding stuck(String what, String why) {
    return new Finding(
        FAILURE, "stuck move", what + ", " + why + ". Mend that, or redrive to another queue");
  }
}
