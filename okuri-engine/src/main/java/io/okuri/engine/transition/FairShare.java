package io.okuri.engine.transition;

import io.okuri.Message;
import io.okuri.engine.hold.LaneRotation;
import io.okuri.engine.lane.LaneKey;
import io.okuri.engine.read.LoadedObjectReader;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * Divides one claim among the keys that have messages, and keeps the shard's {@link LaneRotation}.
 *
 * <p>The best priority goes first, but gives one turn to the next after each streak of eight.
 * Within a priority, the key with least in flight goes. Among equals they take turns, and one with
 * only a few messages may go out of turn, again eight times in nine.
 */
final class FairShare {
  /** A key with no more messages than this is quiet. */
  private static final int QUIET = 8;

  /** A lane that many tenants or groups share counts as one in this many of all the keys. */
  private static final int SHARED_PART = 4;

  /**
   * One key's part in a claim.
   *
   * @param waiting at most how many messages it could give
   * @param step how many it gives in one turn
   * @param shared whether many tenants or groups share it
   * @param take claims as much as the {@link ClaimAdmission} then allows
   */
  record Source(
      LaneKey key, long waiting, long inFlight, int step, boolean shared, Runnable take) {}

  /** A source's place in the line. */
  private static final class Place {
    final Source source;
    long waiting;
    long inFlight;
    long turn;

    Place(Source source, long turn) {
      this.source = source;
      this.waiting = source.waiting();
      this.inFlight = source.inFlight();
      this.turn = turn;
    }

    int level() {
      return source.key().priority() - 1;
    }
  }

  private record Turn(int place, long messages, boolean outOfTurn) {}

  private final List<Place> places = new ArrayList<>();
  private final int[] streaks;
  private final int[] keysWaiting = new int[Message.LOWEST_PRIORITY];
  private int quietStreak;
  private long lastTurn;

  private FairShare(List<Source> sources, LaneRotation rotation) {
    Map<LaneKey, Integer> order = new HashMap<>();
    rotation.order().forEach(key -> order.putIfAbsent(key, order.size()));
    lastTurn = order.size();
    for (Source source : sources) {
      Integer known = order.get(source.key());
      places.add(new Place(source, known == null ? lastTurn++ : known));
      keysWaiting[source.key().priority() - 1]++;
    }
    places.stream().filter(place -> place.source.shared()).forEach(this::capLoad);
    streaks = rotation.streaks().stream().mapToInt(Integer::intValue).toArray();
    quietStreak = rotation.quietStreak();
  }

  /** Has the sources claim, until the claim is full or they have no more. */
  static void divide(ManifestDraft draft, ClaimAdmission admission, List<Source> all) {
    List<Source> sources = all.stream().filter(source -> source.waiting() > 0).toList();
    if (sources.size() == 1) {
      sources.get(0).take().run();
      return;
    }
    long before = admission.granted();
    FairShare actual = new FairShare(sources, draft.sections().rotation());
    while (admission.messagesLeft() > 0
        && actual.places.stream().anyMatch(place -> place.waiting > 0)) {
      actual.carryOut(actual.copy().plan(admission.messagesLeft()), admission);
    }
    if (admission.granted() > before) {
      draft.put(draft.sections().with(actual.rotation()));
    }
  }

  /**
   * One member's long job must not hold up the others in a shared lane, so it is never behind in
   * load.
   */
  private void capLoad(Place shared) {
    for (Place rival : places) {
      if (!rival.source.shared() && rival.level() == shared.level()) {
        shared.inFlight = Math.min(shared.inFlight, rival.inFlight * weight(shared));
      }
    }
  }

  private FairShare copy() {
    FairShare copy = new FairShare(places.stream().map(place -> place.source).toList(), rotation());
    for (int i = 0; i < places.size(); i++) {
      copy.places.get(i).inFlight = places.get(i).inFlight;
      copy.setWaiting(copy.places.get(i), places.get(i).waiting);
    }
    return copy;
  }

  private List<Turn> plan(long messages) {
    List<Turn> turns = new ArrayList<>();
    for (long left = messages; left > 0 && nextLevelFrom(0) < streaks.length; ) {
      Turn turn = next(left);
      record(turn);
      turns.add(turn);
      left -= turn.messages();
    }
    return turns;
  }

  /**
   * Only the turns that were really had count. A source may have less than it seemed to, and the
   * receiver may run out of bytes, which must not cost the sources after that their place.
   */
  private void carryOut(List<Turn> turns, ClaimAdmission admission) {
    Map<Integer, Long> quotas = new LinkedHashMap<>();
    turns.forEach(turn -> quotas.merge(turn.place(), turn.messages(), Long::sum));
    long[] granted = new long[places.size()];
    List<Place> empty = new ArrayList<>();
    LoadedObjectReader.forEach(
        quotas.entrySet(),
        quota -> {
          Place place = places.get(quota.getKey());
          granted[quota.getKey()] = admission.allowing(quota.getValue(), place.source.take());
          if (granted[quota.getKey()] < quota.getValue() && admission.messagesLeft() > 0) {
            empty.add(place);
          }
        });
    for (Turn turn : turns) {
      long messages = Math.min(turn.messages(), granted[turn.place()]);
      granted[turn.place()] -= messages;
      if (messages > 0) {
        record(new Turn(turn.place(), messages, turn.outOfTurn()));
      }
    }
    empty.forEach(place -> setWaiting(place, 0));
  }

  private Turn next(long left) {
    int level = nextLevelFrom(0);
    while (streaks[level] == LaneRotation.RATIO && nextLevelFrom(level + 1) < streaks.length) {
      level = nextLevelFrom(level + 1);
    }
    int inTurn = best(level, false);
    int chosen = quietStreak < LaneRotation.RATIO ? best(level, true) : inTurn;
    Place place = places.get(chosen);
    return new Turn(
        chosen, Math.min(left, Math.min(place.waiting, place.source.step())), chosen != inTurn);
  }

  private int best(int level, boolean quietFirst) {
    int best = -1;
    for (int i = 0; i < places.size(); i++) {
      Place place = places.get(i);
      if (place.waiting > 0
          && place.level() == level
          && (best < 0 || precedes(place, places.get(best), quietFirst))) {
        best = i;
      }
    }
    return best;
  }

  private boolean precedes(Place one, Place other, boolean quietFirst) {
    if (load(one) != load(other)) {
      return load(one) < load(other);
    }
    return (quietFirst && isQuiet(one) != isQuiet(other)) ? isQuiet(one) : one.turn < other.turn;
  }

  private void record(Turn turn) {
    Place place = places.get(turn.place());
    int level = place.level();
    Arrays.fill(streaks, 0, level, 0);
    streaks[level] =
        nextLevelFrom(level + 1) < streaks.length
            ? Math.min(streaks[level] + 1, LaneRotation.RATIO)
            : 0;
    quietStreak = turn.outOfTurn() ? Math.min(quietStreak + 1, LaneRotation.RATIO) : 0;
    place.turn = weight(place) > 1 ? place.turn + SHARED_PART : ++lastTurn;
    place.inFlight += turn.messages();
    setWaiting(place, place.waiting - turn.messages());
  }

  private void setWaiting(Place place, long waiting) {
    keysWaiting[place.level()] -= place.waiting > 0 && waiting == 0 ? 1 : 0;
    place.waiting = waiting;
  }

  private int nextLevelFrom(int level) {
    int next = level;
    while (next < keysWaiting.length && keysWaiting[next] == 0) {
      next++;
    }
    return next;
  }

  private long load(Place place) {
    return place.inFlight / weight(place);
  }

  private int weight(Place place) {
    return place.source.shared() ? Math.max(1, keysWaiting[place.level()] / SHARED_PART) : 1;
  }

  private static boolean isQuiet(Place place) {
    return place.source.waiting() <= QUIET;
  }

  private LaneRotation rotation() {
    return new LaneRotation(
        places.stream()
            .sorted(Comparator.comparingLong(place -> place.turn))
            .map(place -> place.source.key())
            .toList(),
        Arrays.stream(streaks).boxed().toList(),
        quietStreak);
  }
}
