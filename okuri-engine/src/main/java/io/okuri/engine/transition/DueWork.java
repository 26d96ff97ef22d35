package io.okuri.engine.transition;

import io.okuri.QueueSettings;
import io.okuri.engine.hold.Hold;
import io.okuri.engine.jobstate.JobSections;
import io.okuri.engine.manifest.ManifestState;
import io.okuri.engine.value.Positions;
import java.time.Instant;
import java.util.HashSet;
import java.util.Set;

/**
 * What the passing of time calls for. Every claim begins with {@link #apply}, so it needs no timer
 * of its own while a receive is waiting.
 */
public final class DueWork {
  private DueWork() {}

  public static boolean isDue(ManifestState state, Instant now) {
    return hasOverdueRecords(state.jobs(), state.settings(), now)
        || state.jobs().schedules().stream().anyMatch(schedule -> schedule.stepAt(now).isPresent());
  }

  /** Fires the schedules that are due, drops expired records, and says whether it did anything. */
  public static boolean apply(ManifestDraft draft) {
    int before = draft.changes();
    if (hasOverdueRecords(draft.jobs(), draft.settings(), draft.now())) {
      draft.dropExpiredRecords();
    }
    ScheduleTransitions.fireDue(draft);
    return draft.changes() > before;
  }

  /** Ends one message that is past its expiry, or is cancelled and has lost its holder. */
  public static Transition<Boolean> endOverdue(long incarnation, long lane, long position) {
    return draft -> {
      draft.definition().requireLive(incarnation);
      if (draft.findLane(lane).isEmpty()) {
        return false;
      }
      Set<Hold> holds =
          new HashSet<>(draft.holds().sharesOf(lane, Positions.of(position)).keySet());
      holds.removeAll(draft.liveAmong(holds));
      return Cancellation.finishAbandoned(draft, holds)
          || Expiry.clearInBacklog(draft, lane, position);
    };
  }

  private static boolean hasOverdueRecords(JobSections jobs, QueueSettings settings, Instant now) {
    return settings.keep().filter(keep -> jobs.records().isOverdue(now, keep)).isPresent();
  }
}
