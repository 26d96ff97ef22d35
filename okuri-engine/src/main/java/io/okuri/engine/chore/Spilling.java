package io.okuri.engine.chore;

import io.okuri.DamagedObjectException;
import io.okuri.engine.format.KeyRunCodec;
import io.okuri.engine.model.KeyRun;
import io.okuri.engine.model.ObjectId;
import io.okuri.engine.model.SeenKey;
import io.okuri.engine.model.SeenKeys;
import io.okuri.engine.model.Window;
import io.okuri.engine.transition.Library;
import io.okuri.engine.transition.Upkeep;
import java.time.Instant;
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
final class Spilling implements Chore {
  @Override
  public boolean isNeeded(Scene scene) {
    return scene.state().keys().liveAt(scene.now()).recent().size() >= scene.limits().spillKeys();
  }

  @Override
  public boolean isUrgent() {
    return true;
  }

  @Override
  public Work plan(Scene scene, Library library) {
    SeenKeys seen = commonerKind(scene);
    int count = seen.recent().size();
    int first = seen.runs().size();
    for (; first > 0; first--) {
      int more = seen.runs().get(first - 1).count();
      if (more > 2 * count || count + more > scene.limits().runKeys()) {
        break;
      }
      count += more;
    }
    Set<SeenKey> keys = new LinkedHashSet<>(seen.recent());
    List<KeyRun> merged = new ArrayList<>();
    Library.forEach(
        seen.runs().subList(first, seen.runs().size()),
        run -> {
          try {
            keys.addAll(library.keys(run));
            merged.add(run);
          } catch (DamagedObjectException reportedByTheLibrary) {
            // It stays as it is, for an operator to restore or set aside.
          }
        });
    KeyRunCodec.Encoded run =
        KeyRunCodec.encode(
            keys.stream()
                .filter(key -> key.live().contains(scene.now()))
                .sorted(Comparator.comparing(SeenKey::key))
                .toList());
    SeenKeys spilled = new SeenKeys(seen.recent(), merged);
    return new Work(
        ObjectId.Kind.KEYS, run.bytes(), object -> Upkeep.spill(spilled, run.storedAs(object)));
  }

  private static SeenKeys commonerKind(Scene scene) {
    SeenKeys live = scene.state().keys().liveAt(scene.now());
    // A run lasts as long as its last key, so the keys of moves are kept apart from briefer ones.
    Instant horizon = scene.now().plus(scene.state().settings().dedupWindow().multipliedBy(2));
    Predicate<Window> lasting = window -> window.end().isAfter(horizon);
    long count = live.recent().stream().map(SeenKey::live).filter(lasting).count();
    Predicate<Window> kind = 2 * count > live.recent().size() ? lasting : lasting.negate();
    return new SeenKeys(
        live.recent().stream().filter(key -> kind.test(key.live())).toList(),
        live.runs().stream().filter(run -> kind.test(run.live())).toList());
  }
}
