package io.okuri.engine.read;

import io.okuri.engine.jobstate.JobRecord;
import io.okuri.engine.jobstate.JobRecordRun;
import io.okuri.engine.manifest.ManifestState;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;

/** Looks a job's record up: in the manifest, and then in the runs whose range has its id. */
public final class JobRecordLookup {
  private JobRecordLookup() {}

  /** The one with the most moves, of those that are still kept. */
  public static Optional<JobRecord> find(
      UUID id, ManifestState state, Instant now, LoadedObjectReader reader) {
    Duration keep = state.settings().keep().orElse(Duration.ZERO);
    List<JobRecord> found = new ArrayList<>();
    Predicate<List<JobRecord>> goesOn =
        records -> {
          records.stream()
              .filter(record -> record.key().id().equals(id) && record.kept(keep).contains(now))
              .forEach(found::add);
          return found.stream().noneMatch(JobRecord::isLast);
        };
    if (goesOn.test(state.jobs().records().recent())) {
      // Oldest first: most jobs finish soon, and later runs reach back only for their stragglers.
      SearchLookahead ahead = new SearchLookahead();
      int searched = 0;
      for (JobRecordRun run : state.jobs().records().runs()) {
        if (run.ids().contains(id) && run.kept(keep).contains(now)) {
          BooleanSupplier search = () -> goesOn.test(blockFor(id, run, reader));
          // Neighbouring runs overlap a little, so one miss is no reason to read ahead.
          if (!(searched++ == 0 ? search.getAsBoolean() : ahead.step(search))) {
            break;
          }
        }
      }
      ahead.finish();
    }
    return found.stream().max(Comparator.comparingLong(record -> record.key().moves()));
  }

  private static List<JobRecord> blockFor(UUID id, JobRecordRun run, LoadedObjectReader reader) {
    return reader.recordIndex(run).stream()
        .takeWhile(block -> block.first().compareTo(id) <= 0)
        .reduce((earlier, later) -> later)
        .map(block -> reader.recordBlock(run, block.block()))
        .orElse(List.of());
  }
}
