package io.okuri.engine.browse;

import static java.util.Objects.requireNonNull;

import io.okuri.MessageFilter;
import io.okuri.MessageState;
import io.okuri.engine.context.NodeContext;
import io.okuri.engine.hold.Hold;
import io.okuri.engine.lane.IndexEntry;
import io.okuri.engine.lane.Lane;
import io.okuri.engine.manifest.ManifestState;
import io.okuri.engine.read.ExtentWalk;
import io.okuri.engine.read.IndexEntries;
import io.okuri.engine.read.LiveHolds;
import io.okuri.engine.read.LoadedObjectReader;
import io.okuri.engine.read.MessageCounts;
import io.okuri.engine.read.ReadBudget;
import io.okuri.engine.read.RecordReadResult;
import io.okuri.engine.read.ShardCursor;
import io.okuri.engine.read.UnreadableMessages;
import io.okuri.engine.storage.ShardObjects;
import io.okuri.engine.value.Positions;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.stream.Stream;

/** Finds a shard's messages that pass a filter, a stretch at a time, without claiming them. */
public final class MessageBrowser {
  private static final int FIRST_SLICE = 16;
  private static final int LONGEST_SLICE = 4096;
  private static final int SEGMENTS_A_STEP = 32;

  /** How many entries of indexes a search by id looks at in one step. */
  private static final int ENTRIES_A_STEP = 1 << 16;

  /** Some messages of one lane, which may be none, and how many were examined to find them. */
  public record Slice(
      long lane, List<FoundMessage> messages, List<UnreadableMessages> losses, long examined) {}

  private final NodeContext node;
  private final ShardObjects objects;
  private final ManifestState start;
  private final MessageFilter filter;
  private final MessageMatcher matcher;
  private final Set<Hold> also;
  private final boolean inOrder;
  private final ShardCursor cursor = new ShardCursor();

  /** How many to examine next. It grows, so that a short look is cheap and a long one quick. */
  private int length = FIRST_SLICE;

  /**
   * Leaves out what is sent from now on, so that it ends however busy the queue is.
   *
   * @param also holds whose messages are wanted whatever their state
   * @param inOrder whether to end at the first fresh message that is not due
   */
  public MessageBrowser(
      NodeContext node,
      ManifestState start,
      ShardObjects objects,
      MessageFilter filter,
      Set<Hold> also,
      boolean inOrder) {
    this.node = node;
    this.objects = objects;
    this.start = start;
    this.filter = filter;
    this.matcher = new MessageMatcher(filter, start.definition().ordering());
    this.also = also;
    this.inOrder = inOrder;
  }

  public ShardCursor cursor() {
    return cursor;
  }

  /** The next few messages, more each time. At the end it gives nothing at all. */
  public CompletableFuture<Optional<Slice>> next() {
    return next(length, 0);
  }

  /** No more than {@code max} of the next, for which it examines at least as many. */
  public CompletableFuture<Optional<Slice>> next(int max) {
    return next(max, max);
  }

  private CompletableFuture<Optional<Slice>> next(int max, int leastExamined) {
    int examined = filter.ids().isPresent() ? ENTRIES_A_STEP : Math.max(length, leastExamined);
    length = Math.min(4 * length, LONGEST_SLICE);
    return objects.query((state, reader) -> step(state, reader, max, examined));
  }

  private Optional<Slice> step(
      ManifestState state, LoadedObjectReader reader, int max, int examined) {
    state.definition().requireLive(start.definition().incarnation());
    Instant now = node.ports().now();
    Function<Lane, Positions> wanted = wanted(state, now, reader);
    for (var left = cursor.next(state, wanted);
        left.isPresent();
        left = cursor.next(state, wanted)) {
      Lane lane = left.get().lane();
      Positions positions =
          filter.ids().isPresent() ? left.get().positions() : left.get().positions().take(examined);
      ExtentWalk walk =
          ExtentWalk.over(lane, positions, SEGMENTS_A_STEP, matcher::mayMatch, reader);
      if (!walk.pieces().isEmpty() || !walk.losses().isEmpty()) {
        Positions all =
            Positions.union(walk.pieces().stream().map(ExtentWalk.Piece::positions).toList());
        Positions some = new ReadBudget(node.limits()).affordable(lane, all.take(examined));
        RecordReadResult reading = read(lane, some, reader);
        List<FoundMessage> found = matching(state, lane.id(), reading.found(), now, reader);
        long end =
            found.size() > max
                ? found.get(max).found().position()
                : some.equals(all) ? walk.end() : some.end();
        List<UnreadableMessages> losses =
            Stream.concat(walk.losses().stream(), reading.losses().stream())
                .filter(loss -> loss.positions().first() < end)
                .toList();
        losses.forEach(objects::avoid);
        cursor.pass(lane.id(), end);
        return Optional.of(
            new Slice(
                lane.id(),
                found.subList(0, Math.min(max, found.size())),
                losses,
                some.within(0, end).size()));
      }
      cursor.pass(walk);
    }
    return Optional.empty();
  }

  private Function<Lane, Positions> wanted(
      ManifestState state, Instant now, LoadedObjectReader reader) {
    // Telling the states apart may read leases and indexes, which a search by id does not need.
    if (filter.ids().isPresent() || filter.states().size() == MessageState.values().length) {
      Map<Long, Positions> unsettled = state.unsettledByLane();
      return lane -> requireNonNull(unsettled.get(lane.id())).within(0, endOf(lane));
    }
    MessageCounts counts = new MessageCounts(state, now, reader);
    return lane ->
        endOf(lane) == 0 ? Positions.NONE : inStates(state, lane, counts).within(0, endOf(lane));
  }

  private Positions inStates(ManifestState state, Lane lane, MessageCounts counts) {
    Positions ready = counts.ready(lane);
    Positions notDue = lane.fresh().minus(ready);
    Positions wanted =
        state.held(
            lane.id(),
            hold ->
                also.contains(hold)
                    || (counts.isKept(hold)
                        && (hold.status() instanceof Hold.Waiting
                            ? wantsWaiting()
                            : filter.states().contains(MessageState.IN_FLIGHT))));
    return wanted
        .plus(filter.states().contains(MessageState.READY) ? ready : Positions.NONE)
        .plus(wantsWaiting() ? notDue : Positions.NONE)
        .within(0, inOrder && !notDue.isEmpty() ? notDue.first() : lane.end());
  }

  private boolean wantsWaiting() {
    return filter.states().contains(MessageState.DELAYED)
        || filter.states().contains(MessageState.RETRYING);
  }

  /**
   * Any lane but the log may gain older messages, which were relocated. An id is followed there.
   */
  private long endOf(Lane lane) {
    if (!matcher.mayMatch(lane.key())) {
      return 0;
    }
    return filter.ids().isPresent() && !lane.isPermanent()
        ? lane.end()
        : start.lane(lane.id()).map(Lane::end).orElse(lane.isDelayLane() ? lane.end() : 0);
  }

  /** Leaves out those that the index rules out. Where that is damaged, the read says so. */
  private RecordReadResult read(Lane lane, Positions positions, LoadedObjectReader reader) {
    List<IndexEntry> entries = new ArrayList<>();
    LoadedObjectReader.forEach(
        ExtentWalk.over(lane, positions, Integer.MAX_VALUE, reader).pieces(),
        piece -> entries.addAll(IndexEntries.at(lane, piece.positions(), reader)));
    Positions ruledOut =
        IndexEntries.positionsOf(entries.stream().filter(entry -> !matcher.mayMatch(entry)));
    return RecordReadResult.of(lane, positions.minus(ruledOut), reader);
  }

  private List<FoundMessage> matching(
      ManifestState state,
      long lane,
      List<RecordReadResult.Found> read,
      Instant now,
      LoadedObjectReader reader) {
    List<RecordReadResult.Found> passing =
        read.stream().filter(found -> matcher.matches(found.record())).toList();
    Positions positions =
        Positions.of(passing.stream().mapToLong(RecordReadResult.Found::position));
    Map<Long, Hold> holdAt = new LinkedHashMap<>();
    state
        .holds()
        .forEach(
            (hold, held) -> {
              if (hold.lane() == lane) {
                held.intersect(positions.within(held.first(), held.end())).stream()
                    .forEach(position -> holdAt.put(position, hold));
              }
            });
    Set<Hold> kept =
        LiveHolds.among(
            new LinkedHashSet<>(holdAt.values()), state.settings().format(), now, reader);
    return passing.stream()
        .map(
            found -> {
              Optional<Hold> hold = Optional.ofNullable(holdAt.get(found.position()));
              return new FoundMessage(
                  state, lane, found, hold, hold.filter(kept::contains).isPresent(), now);
            })
        .filter(
            message ->
                filter.states().contains(message.state())
                    || message.hold().filter(also::contains).isPresent())
        .toList();
  }
}
