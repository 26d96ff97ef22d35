package io.okuri.engine.transition;

import io.okuri.QueueSettings;
import io.okuri.engine.hold.Hold;
import io.okuri.engine.jobstate.JobSections;
import io.okuri.engine.lane.Lane;
import io.okuri.engine.manifest.DedupTable;
import io.okuri.engine.manifest.ManifestSections;
import io.okuri.engine.manifest.QueueDefinition;
import io.okuri.engine.value.Positions;
import io.okuri.engine.value.TimeWindow;
import java.time.Duration;
import java.util.function.UnaryOperator;

/** The transitions of a queue as a whole. Each gives the definition that it leaves. */
public final class LifecycleTransitions {
  private LifecycleTransitions() {}

  /** Creates the queue if its name is free. */
  public static Transition<QueueDefinition> create(QueueSettings settings) {
    return draft -> {
      if (draft.definition().phase() == QueueDefinition.Phase.DELETED) {
        draft.define(draft.definition().createdWith(settings));
      }
      return draft.definition();
    };
  }

  /** Gives a shard the root's definition, unless it has a later one. */
  public static Transition<QueueDefinition> adopt(QueueDefinition root) {
    return draft -> {
      QueueDefinition old = draft.definition();
      if (root.revision() > old.revision()) {
        if (!root.is(QueueDefinition.Phase.LIVE, old.incarnation())) {
          wipe(draft);
        }
        redefine(draft, root.spread().noOlderThan(draft.definition()));
      }
      return draft.definition();
    };
  }

  /** Notes in the root that every shard has a revision. */
  public static Transition<QueueDefinition> finishSpreading(long revision) {
    return draft -> {
      if (draft.definition().revision() == revision) {
        draft.define(draft.definition().spread());
      }
      return draft.definition();
    };
  }

  public static Transition<QueueDefinition> configure(
      long incarnation, UnaryOperator<QueueSettings> change) {
    return draft -> {
      QueueDefinition old = draft.definition();
      old.requireLive(incarnation);
      redefine(draft, old.with(change.apply(old.settings())));
      return draft.definition();
    };
  }

  /** Stops deliveries for at least so long, in a shard whose format can say so. */
  public static Transition<QueueDefinition> holdBack(long incarnation, Duration time) {
    return draft -> {
      draft.definition().requireLive(incarnation);
      TimeWindow old = draft.sections().heldBack();
      TimeWindow asked = TimeWindow.lasting(time, draft.now());
      if (draft.hasFormat2()
          && !asked.isEmpty()
          && (!old.contains(draft.now()) || old.until() < asked.until())) {
        draft.put(draft.sections().heldBackIn(asked));
      }
      return draft.definition();
    };
  }

  public static Transition<QueueDefinition> endHoldBack(long incarnation) {
    return draft -> {
      draft.definition().requireLive(incarnation);
      draft.put(draft.sections().heldBackIn(TimeWindow.NEVER));
      return draft.definition();
    };
  }

  /** Discards every message, and counts them. */
  public static Transition<Long> purge(long incarnation) {
    return draft -> {
      draft.definition().requireLive(incarnation);
      return discardAll(draft);
    };
  }

  /** The keys of moves must stay, or a move that is repeated would deliver a message twice. */
  public static Transition<Long> purgeWithDedupKeys(long incarnation) {
    return draft -> {
      long count = purge(incarnation).apply(draft);
      draft.remember(draft.keys().where(DedupTable::mayBeOfMove));
      return count;
    };
  }

  /** Empties the queue and closes it to every operation. Its counters carry on. */
  public static Transition<QueueDefinition> beginDeleting(long incarnation) {
    return draft -> {
      if (!draft.definition().is(QueueDefinition.Phase.DELETING, incarnation)) {
        draft.definition().requireLive(incarnation);
        wipe(draft);
        draft.define(draft.definition().in(QueueDefinition.Phase.DELETING));
      }
      return draft.definition();
    };
  }

  /**
   * A commit that changes no message, to overwrite a slot of the ring that may still hold message
   * bodies, and to age the queue's uploads so that a sweep takes them.
   */
  public static Transition<QueueDefinition> scrub(long incarnation) {
    return draft -> {
      if (draft.definition().is(QueueDefinition.Phase.DELETING, incarnation)) {
        draft.advanceEpoch(2);
      }
      return draft.definition();
    };
  }

  /** Frees the name. */
  public static Transition<QueueDefinition> finishDeleting(long incarnation) {
    return draft -> {
      if (draft.definition().is(QueueDefinition.Phase.DELETING, incarnation)) {
        draft.define(draft.definition().in(QueueDefinition.Phase.DELETED));
      }
      return draft.definition();
    };
  }

  /**
   * An upgrade ends the leases that exist. Their claims get two more visibility timeouts, in which
   * a worker that knows the new format rewrites its lease.
   */
  private static void redefine(ManifestDraft draft, QueueDefinition next) {
    if (next.settings().format() > draft.settings().format()) {
      HoldTable holds = draft.holds();
      for (Hold leased : holds.matching(hold -> hold.lease().isPresent())) {
        // The claim's own, since the queue's may have been changed under it.
        TimeWindow window = leased.hidden();
        Duration visibility =
            window
                .madeAt()
                .map(made -> Duration.between(made, window.end()))
                .orElse(ClaimBuilder.LEAST_LEASE);
        holds.move(
            leased,
            leased.withHidden(TimeWindow.lasting(visibility.multipliedBy(2), draft.now())),
            holds.positionsOf(leased));
      }
    }
    draft.define(next);
  }

  private static void wipe(ManifestDraft draft) {
    draft.put(JobSections.NONE);
    draft.put(ManifestSections.NONE);
    discardAll(draft);
    draft.remember(DedupTable.NONE);
  }

  private static long discardAll(ManifestDraft draft) {
    draft.clearQuarantine(entry -> true);
    long count = 0;
    for (Lane lane : draft.lanes()) {
      count += draft.discard(lane.id(), Positions.range(0, lane.end()));
    }
    return count;
  }
}
