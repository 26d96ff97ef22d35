package io.okuri.engine.move;

import static java.util.Comparator.comparingLong;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;

import io.okuri.DeadLetter;
import io.okuri.MessageFilter;
import io.okuri.MessageState;
import io.okuri.OkuriException;
import io.okuri.QueueName;
import io.okuri.RedriveOptions;
import io.okuri.UnknownOutcomeException;
import io.okuri.engine.browse.FoundMessage;
import io.okuri.engine.browse.MessageBrowser;
import io.okuri.engine.context.NodeContext;
import io.okuri.engine.hold.Hold;
import io.okuri.engine.lane.DeliveryMetadata;
import io.okuri.engine.lane.MessageRecord;
import io.okuri.engine.manifest.QueueDefinition;
import io.okuri.engine.port.Futures;
import io.okuri.engine.port.MonotonicTime;
import io.okuri.engine.read.RecordReadResult;
import io.okuri.engine.read.UnreadableMessages;
import io.okuri.engine.shard.Shard;
import io.okuri.engine.transition.MoveTransitions;
import io.okuri.engine.value.Positions;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;

/** One redrive: through the shards in turn, marking a stretch and then finishing its move. */
public final class Redrive {
  private static final int SLICE = 1000;
  private static final Duration LAG_POLL = Duration.ofMillis(50);

  /** A shard of the queue that is being emptied. */
  public record Source(Shard shard, MessageMover mover) {}

  private final NodeContext node;
  private final long incarnation;

  /** Messages that an operator has picked by id go wherever they stand in their group. */
  private final boolean keepsOrder;

  private final MoveTarget.Directory targets;
  private final RedriveOptions options;
  private final BooleanSupplier callerLags;
  private final Optional<QueueName> failedIn;
  private final MonotonicTime began;

  /** The FIFO groups of which a message has stayed behind, as all that follow it must then. */
  private final Set<Long> blockedGroups = new HashSet<>();

  private long moved;

  /** With {@code failedIn}, it takes only that queue's dead letters. */
  public Redrive(
      NodeContext node,
      QueueDefinition queue,
      MoveTarget.Directory targets,
      RedriveOptions options,
      BooleanSupplier callerLags,
      Optional<QueueName> failedIn) {
    this.node = node;
    this.incarnation = queue.incarnation();
    this.keepsOrder = options.ids().isEmpty() && queue.settings().fifo();
    this.targets = targets;
    this.options = options;
    this.callerLags = callerLags;
    this.failedIn = failedIn;
    this.began = node.loop().now();
  }

  /** Counts the messages that it moved, with those that an earlier redrive left on their way. */
  public CompletableFuture<Long> run(List<Source> sources) {
    CompletableFuture<?> done = options.target().map(targets::find).orElse(completedFuture(null));
    for (Source source : sources) {
      done = done.thenCompose(last -> empty(source));
    }
    return done.thenApply(last -> moved);
  }

  private CompletableFuture<Void> empty(Source source) {
    Shard shard = source.shard();
    Map<Hold, Positions> unfinished = marksIn(shard);
    return source
        .mover()
        .finish(target -> true)
        .thenCompose(
            failure -> {
              if (failure.isPresent() && options.target().isEmpty()) {
                throw failure.get();
              }
              Set<Hold> stuck = marksIn(shard).keySet();
              unfinished.keySet().removeAll(stuck);
              moved += unfinished.values().stream().mapToLong(Positions::size).sum();
              // Only a move that has just failed is sent elsewhere: another may be about to arrive.
              stuck.removeIf(mark -> !source.mover().isStuck(mark));
              MessageBrowser browser = shard.newBrowser(filter(), stuck, keepsOrder);
              return Futures.repeat(node.loop(), () -> stepWhenDue(source, browser, stuck));
            });
  }

  private CompletableFuture<Boolean> stepWhenDue(
      Source source, MessageBrowser browser, Set<Hold> stuck) {
    return node.loop()
        .sleepUntil(began.plus(Duration.ofSeconds(moved).dividedBy(rate())))
        .thenCompose(due -> step(source, browser, stuck));
  }

  private int rate() {
    return options.rate().orElse(Integer.MAX_VALUE);
  }

  private CompletableFuture<Boolean> step(Source source, MessageBrowser browser, Set<Hold> stuck) {
    if (node.pending().isClosing()) {
      throw new UnknownOutcomeException("the node was closed during a redrive. Run it again", null);
    }
    if (callerLags.getAsBoolean()) {
      return node.loop().sleep(LAG_POLL).thenApply(woken -> true);
    }
    return browser
        .next(Math.min(SLICE, rate()))
        .thenCompose(
            next ->
                next.isEmpty()
                    ? completedFuture(false)
                    : moveUpToDamage(source, next.get(), stuck).thenApply(finished -> true));
  }

  /** Nobody knows whose order it would break to go past what cannot be read. */
  private CompletableFuture<Void> moveUpToDamage(
      Source source, MessageBrowser.Slice slice, Set<Hold> stuck) {
    List<RecordReadResult.Found> found =
        slice.messages().stream().map(FoundMessage::found).toList();
    if (slice.losses().isEmpty() || !keepsOrder) {
      return move(source, slice.lane(), found, stuck);
    }
    UnreadableMessages first =
        Collections.min(slice.losses(), comparingLong(loss -> loss.positions().first()));
    List<RecordReadResult.Found> before =
        found.stream().filter(m -> m.position() < first.positions().first()).toList();
    return move(source, slice.lane(), before, stuck)
        .thenCompose(done -> failedFuture(first.cause()));
  }

  private CompletableFuture<Void> move(
      Source source, long lane, List<RecordReadResult.Found> messages, Set<Hold> stuck) {
    Map<QueueName, List<RecordReadResult.Found>> byTarget = new TreeMap<>();
    for (RecordReadResult.Found found : messages) {
      targetOf(found.record())
          .filter(name -> !blockedGroups.contains(groupOf(found)))
          .ifPresent(name -> byTarget.computeIfAbsent(name, n -> new ArrayList<>()).add(found));
    }
    if (byTarget.isEmpty()) {
      return Futures.done();
    }
    return Futures.each(byTarget.entrySet(), entry -> requireFit(entry.getKey(), entry.getValue()))
        .thenCompose(
            fit ->
                Futures.each(
                    byTarget.entrySet(),
                    entry -> mark(source.shard(), lane, entry.getKey(), entry.getValue(), stuck)))
        .thenCompose(
            marked ->
                source
                    .mover()
                    .finish(byTarget::containsKey)
                    .thenAccept(
                        failure -> {
                          if (failure.isPresent()) {
                            throw failure.get();
                          }
                          marked.forEach(ids -> moved += ids.size());
                          marked.forEach(options.progress());
                        }));
  }

  private MessageFilter filter() {
    MessageFilter ready = MessageFilter.all().withStates(MessageState.READY);
    return options.ids().map(ready::withIds).orElse(ready);
  }

  private Optional<QueueName> targetOf(MessageRecord record) {
    Optional<QueueName> source = record.deadLetter().map(DeadLetter::source);
    return failedIn.isEmpty() || failedIn.equals(source)
        ? options.target().or(() -> source)
        : Optional.empty();
  }

  /** A mark cannot be undone, so what is sure to fail is refused first. */
  private CompletableFuture<Void> requireFit(
      QueueName name, List<RecordReadResult.Found> messages) {
    return targets
        .find(name)
        .thenAccept(
            target -> {
              for (RecordReadResult.Found found : messages) {
                if (target.isFifo() && found.record().group().isEmpty()) {
                  throw new OkuriException(
                      "%s is a FIFO queue, and message %s has no group. %d were moved before it"
                          .formatted(name, found.record().id(), moved));
                }
              }
            });
  }

  private CompletableFuture<List<UUID>> mark(
      Shard shard,
      long lane,
      QueueName target,
      List<RecordReadResult.Found> messages,
      Set<Hold> stuck) {
    Map<Long, Positions> byGroup = new HashMap<>();
    messages.forEach(m -> byGroup.merge(groupOf(m), Positions.of(m.position()), Positions::plus));
    return shard
        .submit(MoveTransitions.mark(incarnation, lane, byGroup, target, stuck))
        .thenApply(
            marked -> {
              List<UUID> ids = new ArrayList<>();
              for (RecordReadResult.Found found : messages) {
                if (marked.contains(found.position())) {
                  ids.add(found.record().id());
                } else if (groupOf(found) != DeliveryMetadata.NO_GROUP) {
                  blockedGroups.add(groupOf(found));
                }
              }
              return ids;
            });
  }

  private long groupOf(RecordReadResult.Found found) {
    // In a standard queue the metadata's group is a tenant, whose messages have no order to keep.
    return keepsOrder ? found.encoded().metadata().group() : DeliveryMetadata.NO_GROUP;
  }

  private static Map<Hold, Positions> marksIn(Shard shard) {
    Map<Hold, Positions> marks = new HashMap<>(shard.state().holds());
    marks.keySet().removeIf(hold -> !hold.isLeaving());
    return marks;
  }
}
