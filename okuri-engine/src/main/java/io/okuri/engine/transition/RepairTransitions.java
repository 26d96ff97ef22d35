package io.okuri.engine.transition;

import io.okuri.Damage;
import io.okuri.OkuriException;
import io.okuri.engine.jobstate.JobRecordRun;
import io.okuri.engine.lane.Extent;
import io.okuri.engine.lane.Lane;
import io.okuri.engine.manifest.DedupRun;
import io.okuri.engine.manifest.DedupTable;
import io.okuri.engine.manifest.QuarantineEntry;
import io.okuri.engine.read.ExtentWalk;
import io.okuri.engine.read.LoadedObjectReader;
import io.okuri.engine.read.UnreadableMessages;
import io.okuri.engine.value.Positions;
import java.util.ArrayList;
import java.util.List;

/** Gives up what a damaged object held, and keeps the object itself for a person. */
public final class RepairTransitions {
  private RepairTransitions() {}

  /** Discards the messages that damage has made unreadable. */
  public static Transition<Damage> of(long incarnation, UnreadableMessages loss) {
    return draft -> {
      draft.definition().requireLive(incarnation);
      long messages =
          isStillInTheWay(draft, loss) ? draft.discard(loss.lane(), loss.positions()) : 0;
      // With nothing to give up, the object may be unreached, and so is not ours to keep.
      if (messages > 0) {
        loss.extent().object().ifPresent(id -> keep(draft, new QuarantineEntry(id, messages)));
      }
      return new Damage(loss.cause().key(), loss.cause().problem(), messages);
    };
  }

  /** Forgets a damaged run's dedup keys. */
  public static Transition<Damage> of(long incarnation, DedupRun run, Damage damage) {
    return draft -> {
      draft.definition().requireLive(incarnation);
      List<DedupRun> runs = new ArrayList<>(draft.keys().runs());
      if (runs.remove(run)) {

        draft.remember(new DedupTable(draft.keys().recent(), runs));
        keep(draft, new QuarantineEntry(run.object(), 0));
      }
      return damage;
    };
  }

  /** Forgets a damaged run's job records. */
  public static Transition<Damage> of(long incarnation, JobRecordRun run, Damage damage) {
    return draft -> {
      draft.definition().requireLive(incarnation);
      List<JobRecordRun> runs = new ArrayList<>(draft.jobs().records().runs());
      if (runs.remove(run)) {
        draft.put(draft.jobs().with(draft.jobs().records().withRuns(runs)));
        keep(draft, new QuarantineEntry(run.object(), 0));
      }
      return damage;
    };
  }

  /** Keeps a segment of which a salvage could not read everything. */
  public static Transition<Long> keepUnsalvaged(long incarnation, QuarantineEntry segment) {
    return draft -> {
      draft.definition().requireLive(incarnation);
      if (draft.state().salvagingThrough().isPresent()
          && !draft.state().isQuarantined(segment.object())) {
        keep(draft, segment);
      }
      return segment.messages();
    };
  }

  /** Lets sweeps have what is left of a lost manifest's objects. */
  public static Transition<Long> finishSalvage(long incarnation) {
    return draft -> {
      draft.definition().requireLive(incarnation);
      draft.clearQuarantine(QuarantineEntry::isLostManifest);
      return draft.epoch();
    };
  }

  /** Since the audit, a node with a sound copy in its cache may have unfolded or rewritten it. */
  private static boolean isStillInTheWay(ManifestDraft draft, UnreadableMessages loss) {
    Lane lane = draft.findLane(loss.lane()).orElse(Lane.empty(loss.lane()));
    Positions first = draft.state().unsettled(lane).intersect(loss.positions()).take(1);
    return leadsTo(loss.extent(), lane.extents(), first, draft.reader());
  }

  /** Goes down through the pages above a position, and so never reads the damaged object again. */
  private static boolean leadsTo(
      Extent damaged, List<Extent> extents, Positions position, LoadedObjectReader reader) {
    return ExtentWalk.overlapping(extents, position).stream()
        .anyMatch(
            extent ->
                extent.equals(damaged)
                    || (extent.level() > damaged.level()
                        && leadsTo(damaged, reader.page(extent), position, reader)));
  }

  private static void keep(ManifestDraft draft, QuarantineEntry entry) {
    int most = draft.limits().quarantined();
    if (draft.state().quarantine().size() >= most) {
      throw new OkuriException(
          "the shard has set aside %d objects, which is all that it can list. Restore the rest, or"
                  .formatted(most)
              + " receive or redrive the readable messages (by id, if it is FIFO) and purge it");
    }
    draft.quarantine(entry);
  }
}
