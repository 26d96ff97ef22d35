package io.okuri.engine.move;

import static java.util.Comparator.comparingLong;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;

import io.okuri.DeadLetter;
import io.okuri.OkuriException;
import io.okuri.QueueName;
import io.okuri.RedriveOptions;
import io.okuri.UnknownOutcomeException;
import io.okuri.engine.model.Hold;
import io.okuri.engine.model.Letter;
import io.okuri.engine.model.Positions;
import io.okuri.engine.model.Traits;
import io.okuri.engine.port.Futures;
import io.okuri.engine.port.Moment;
import io.okuri.engine.shard.Browser;
import io.okuri.engine.shard.NodeContext;
import io.okuri.engine.shard.Shard;
import io.okuri.engine.transition.Departure;
import io.okuri.engine.transition.Loss;
import io.okuri.engine.transition.Reading;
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
  private static final int STRETCH = 1000;
  private static final Duration LAG_POLL = Duration.ofMillis(50);

  /** A shard of the queue that is being emptied. */
  public record Source(Shard shard, Mover mover) {}

  private final NodeContext node;
  private final long incarnation;
  private final Target.Directory targets;
  private final RedriveOptions options;
  private final BooleanSupplier callerLags;
  private final Optional<QueueName> diedIn;
  private final Moment began;

  /** The FIFO groups of which a message has stayed behind, as all that follow it must then. */
  private final Set<Long> heldBack = new HashSet<>();

  private long moved;

  /** With {@code diedIn}, it takes only that queue's dead letters. */
  public Redrive(
      NodeContext node,
      long incarnation,
      Target.Directory targets,
      RedriveOptions options,
      BooleanSupplier callerLags,
      Optional<QueueName> diedIn) {
    this.node = node;
    this.incarnation = incarnation;
    this.targets = targets;
    this.options = options;
    this.callerLags = callerLags;
    this.diedIn = diedIn;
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
              Browser browser = new Browser(shard, stuck, keepsOrder(shard));
              return Futures.repeat(node.loop(), () -> step(source, browser, stuck));
            });
  }

  private CompletableFuture<Boolean> step(Source source, Browser browser, Set<Hold> stuck) {
    if (node.errands().isClosing()) {
      throw new UnknownOutcomeException("the node was closed during a redrive. Run it again", null);
    }
    if (callerLags.getAsBoolean()) {
      return node.loop().sleep(LAG_POLL).thenApply(woken -> true);
    }
    int rate = options.rate().orElse(Integer.MAX_VALUE);
    return node.loop()
        .sleepUntil(began.plus(Duration.ofSeconds(moved).dividedBy(rate)))
        .thenCompose(due -> browser.next(Math.min(STRETCH, rate)))
        .thenCompose(
            next ->
                next.isEmpty()
                    ? completedFuture(false)
                    : moveUpToDamage(source, next.get(), stuck).thenApply(finished -> true));
  }

  /** Nobody knows whose order it would break to go past what cannot be read. */
  private CompletableFuture<Void> moveUpToDamage(
      Source source, Browser.Stretch stretch, Set<Hold> stuck) {
    if (stretch.losses().isEmpty() || !keepsOrder(source.shard())) {
      return move(source, stretch.lane(), stretch.found(), stuck);
    }
    Loss first = Collections.min(stretch.losses(), comparingLong(loss -> loss.positions().first()));
    List<Reading.Found> before =
        stretch.found().stream().filter(m -> m.position() < first.positions().first()).toList();
    return move(source, stretch.lane(), before, stuck)
        .thenCompose(done -> failedFuture(first.cause()));
  }

  private CompletableFuture<Void> move(
      Source source, long lane, List<Reading.Found> messages, Set<Hold> stuck) {
    Map<QueueName, List<Reading.Found>> byTarget = new TreeMap<>();
    for (Reading.Found found : messages) {
      targetOf(found.letter())
          .filter(name -> !heldBack.contains(groupOf(found)))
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

  private Optional<QueueName> targetOf(Letter letter) {
    Optional<QueueName> source = letter.death().map(DeadLetter::source);
    boolean wanted =
        options.ids().map(ids -> ids.contains(letter.id())).orElse(true)
            && (diedIn.isEmpty() || diedIn.equals(source));
    return wanted ? options.target().or(() -> source) : Optional.empty();
  }

  /** A mark cannot be undone, so what is sure to fail is refused first. */
  private CompletableFuture<Void> requireFit(QueueName name, List<Reading.Found> messages) {
    return targets
        .find(name)
        .thenAccept(
            target -> {
              for (Reading.Found found : messages) {
                if (target.isFifo() && found.letter().group().isEmpty()) {
                  throw new OkuriException(
                      "%s is a FIFO queue, and message %s has no group. %d were moved before it"
                          .formatted(name, found.letter().id(), moved));
                }
              }
            });
  }

  private CompletableFuture<List<UUID>> mark(
      Shard shard, long lane, QueueName target, List<Reading.Found> messages, Set<Hold> stuck) {
    Map<Long, Positions> byGroup = new HashMap<>();
    messages.forEach(m -> byGroup.merge(groupOf(m), Positions.of(m.position()), Positions::plus));
    return shard
        .committer()
        .submit(Departure.mark(incarnation, lane, byGroup, target, stuck))
        .thenApply(
            marked -> {
              List<UUID> ids = new ArrayList<>();
              for (Reading.Found found : messages) {
                if (marked.contains(found.position())) {
                  ids.add(found.letter().id());
                } else if (groupOf(found) != Traits.NO_GROUP) {
                  heldBack.add(groupOf(found));
                }
              }
              return ids;
            });
  }

  /** Messages that an operator has picked by id go wherever they stand in their group. */
  private boolean keepsOrder(Shard shard) {
    return options.ids().isEmpty() && shard.ring().state().settings().fifo();
  }

  private long groupOf(Reading.Found found) {
    return options.ids().isPresent() ? Traits.NO_GROUP : found.parcel().traits().group();
  }

  private static Map<Hold, Positions> marksIn(Shard shard) {
    Map<Hold, Positions> marks = new HashMap<>(shard.ring().state().holds());
    marks.keySet().removeIf(hold -> !hold.isLeaving());
    return marks;
  }
}
