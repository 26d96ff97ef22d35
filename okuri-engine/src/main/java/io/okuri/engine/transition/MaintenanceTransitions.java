package io.okuri.engine.transition;

import io.okuri.engine.jobstate.JobRecord;
import io.okuri.engine.jobstate.JobRecordRun;
import io.okuri.engine.jobstate.JobRecords;
import io.okuri.engine.lane.Extent;
import io.okuri.engine.lane.Lane;
import io.okuri.engine.manifest.DedupEntry;
import io.okuri.engine.manifest.DedupRun;
import io.okuri.engine.manifest.DedupTable;
import io.okuri.engine.read.ExtentWalk;
import io.okuri.engine.value.Positions;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;

/**
 * The transitions that change how messages are stored, not which there are. Each was planned on an
 * older manifest, so it checks its premises again and says whether they held.
 */
public final class MaintenanceTransitions {
  private MaintenanceTransitions() {}

  /** Replaces neighbouring segments with one that holds their unsettled messages, in place. */
  public static Transition<Boolean> compact(long laneId, List<Extent> originals, Extent compact) {
    return draft -> {
      Lane lane = draft.findLane(laneId).orElse(Lane.empty(laneId));
      // Some may have been settled and dropped since, which does no harm.
      List<Extent> covered = ExtentWalk.overlapping(lane.extents(), compact.span());
      boolean applies =
          !covered.isEmpty()
              && originals.containsAll(covered)
              && replace(draft, lane, covered, compact);
      if (applies) {
        covered.forEach(draft::drop);
      }
      return applies;
    };
  }

  /** Replaces some dedup keys and runs of them with the run that was made of those. */
  public static Transition<Boolean> spill(DedupTable spilled, DedupRun run) {
    Set<DedupEntry> keys = new HashSet<>(spilled.recent());
    return draft -> {
      DedupTable old = draft.keys();
      List<DedupEntry> recent = old.recent().stream().filter(key -> !keys.contains(key)).toList();
      long live = keys.stream().filter(key -> key.live().contains(draft.now())).count();
      // If another node was quicker, this would keep a second copy of what that one spilled.
      if (old.recent().size() - recent.size() < Math.max(1, live)
          || !old.runs().containsAll(spilled.runs())
          || !draft.admits(run.object())) {
        return false;
      }
      Stream<DedupRun> others =
          old.runs().stream().filter(other -> !spilled.runs().contains(other));
      draft.remember(new DedupTable(recent, Stream.concat(others, Stream.of(run)).toList()));
      return true;
    };
  }

  /** Replaces some recent job records with the run that was made of those. */
  public static Transition<Boolean> spill(List<JobRecord> spilled, JobRecordRun run) {
    Set<JobRecord> records = new HashSet<>(spilled);
    return draft -> {
      JobRecords old = draft.jobs().records();
      List<JobRecord> recent =
          old.recent().stream().filter(record -> !records.contains(record)).toList();
      int live =
          JobRecords.NONE
              .plus(spilled)
              .keptAt(draft.now(), draft.settings().keep())
              .recent()
              .size();
      // If another node was quicker, this would keep a second copy of what that one spilled.
      if (old.recent().size() - recent.size() < Math.max(1, live) || !draft.admits(run.object())) {
        return false;
      }
      List<JobRecordRun> runs = Stream.concat(old.runs().stream(), Stream.of(run)).toList();
      draft.put(new JobRecords(recent, runs, old.resultEpochs()));
      return true;
    };
  }

  /** Replaces neighbouring runs of job records with the one that was made of those. */
  public static Transition<Boolean> merge(List<JobRecordRun> merged, JobRecordRun run) {
    return draft -> {
      List<JobRecordRun> runs = new ArrayList<>(draft.jobs().records().runs());
      int index = Collections.indexOfSubList(runs, merged);
      if (index < 0 || !draft.admits(run.object())) {
        return false;
      }
      runs.subList(index, index + merged.size()).clear();
      runs.add(index, run);
      draft.put(draft.jobs().with(draft.jobs().records().withRuns(runs)));
      return true;
    };
  }

  /** Notes that the uploads of results of some epochs have been deleted. */
  public static Transition<Boolean> forgetResults(Positions epochs) {
    return draft -> {
      JobRecords old = draft.jobs().records();
      draft.put(
          draft
              .jobs()
              .with(new JobRecords(old.recent(), old.runs(), old.resultEpochs().minus(epochs))));
      return true;
    };
  }

  /** Replaces neighbouring extents with the page that lists them. */
  public static Transition<Boolean> fold(long lane, List<Extent> extents, Extent page) {
    return draft -> draft.findLane(lane).map(l -> replace(draft, l, extents, page)).orElse(false);
  }

  /** Steps that add parts of one upload. It is needed if any of them applies. */
  public static Transition<Boolean> any(List<Transition<Boolean>> steps) {
    return draft -> {
      boolean applied = false;
      for (Transition<Boolean> step : steps) {
        applied |= step.apply(draft);
      }
      return applied;
    };
  }

  /** Moves the epoch on, unless another node has since the caller saw {@code seen}. */
  public static Transition<Long> advanceEpoch(long seen, int steps) {
    return draft -> {
      long missing = seen + steps - draft.epoch();
      if (missing > 0) {
        draft.advanceEpoch((int) missing);
      }
      return draft.epoch();
    };
  }

  private static boolean replace(
      ManifestDraft draft, Lane lane, List<Extent> old, Extent replacement) {
    int index = Collections.indexOfSubList(lane.extents(), old);
    if (index < 0 || !draft.admits(replacement.object().orElseThrow())) {
      return false;
    }
    draft.put(lane.splice(index, index + old.size(), List.of(replacement)));
    return true;
  }
}
