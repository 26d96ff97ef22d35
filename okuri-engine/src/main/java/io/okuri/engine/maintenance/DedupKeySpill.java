package io.okuri.engine.maintenance;

import io.okuri.DamagedObjectException;
import io.okuri.engine.format.DedupKeyCodec;
import io.okuri.engine.manifest.DedupEntry;
import io.okuri.engine.manifest.DedupRun;
import io.okuri.engine.manifest.DedupTable;
import io.okuri.engine.read.LoadedObjectReader;
import io.okuri.engine.transition.MaintenanceTransitions;
import io.okuri.engine.value.ObjectId;
import io.okuri.engine.value.TimeWindow;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Predicate;

/**
 * Moves dedup keys out of the manifest to a run. The newest runs are merged in while they are not
 * much larger than the result, so there are few runs and each key is rewritten only a few times.
 */
final class DedupKeySpill implements MaintenanceTask {
  @Override
  public boolean isNeeded(Input input) {
    return input.state().keys().liveAt(input.now()).recent().size() >= input.limits().spillKeys();
  }

  @Override
  public boolean isUrgent() {
    return true;
  }

  @Override
  public Work plan(Input input, LoadedObjectReader reader) {
    DedupTable seen = commonerKind(input);
    int count = seen.recent().size();
    int first = seen.runs().size();
    for (; first > 0; first--) {
      int more = seen.runs().get(first - 1).count();
      if (more > 2 * count || count + more > input.limits().runKeys()) {
        break;
      }
      count += more;
    }
    Set<DedupEntry> keys = new LinkedHashSet<>(seen.recent());
    List<DedupRun> merged = new ArrayList<>();
    LoadedObjectReader.forEach(
        seen.runs().subList(first, seen.runs().size()),
        run -> {
          try {
            keys.addAll(reader.keys(run));
            merged.add(run);
          } catch (DamagedObjectException alreadyReported) {
            // It stays as it is, for an operator to restore or set aside.
          }
        });
    DedupKeyCodec.Encoded run =
        DedupKeyCodec.encode(
            keys.stream()
                .filter(key -> key.live().contains(input.now()))
                .sorted(Comparator.comparing(DedupEntry::key))
                .toList());
    DedupTable spilled = new DedupTable(seen.recent(), merged);
    return new Work(
        ObjectId.Kind.KEYS,
        run.bytes(),
        object -> MaintenanceTransitions.spill(spilled, run.storedAs(object)));
  }

  private static DedupTable commonerKind(Input input) {
    DedupTable live = input.state().keys().liveAt(input.now());
    // A run lasts as long as its last key, so the keys of moves are kept apart from briefer ones.
    Predicate<TimeWindow> ofMove = DedupTable::mayBeOfMove;
    DedupTable moves = live.where(ofMove);
    return 2 * moves.recent().size() > live.recent().size() ? moves : live.where(ofMove.negate());
  }
}
