package io.okuri.engine.storage;

import io.okuri.DamagedObjectException;
import io.okuri.StoreException;
import io.okuri.engine.model.ObjectId;
import io.okuri.engine.model.Positions;
import io.okuri.engine.port.Alarm;
import io.okuri.engine.port.Loop;
import io.okuri.engine.port.Moment;
import io.okuri.engine.transition.Loss;
import java.time.Duration;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The damage that this node has met in one shard, so that it reports each case once and steps
 * around it. It forgets now and then, in case an operator has restored the objects.
 */
final class Casualties {
  private static final Duration MEMORY = Duration.ofMinutes(5);

  /**
   * A refusal may be a moment's, so the first is soon forgotten. Each that follows lasts twice as
   * long.
   */
  private static final Duration FIRST_REFUSAL_MEMORY = Duration.ofSeconds(2);

  private final Loop loop;
  private final Consumer<DamagedObjectException> report;
  private final Alarm forgetting;
  private final Set<String> reported = new HashSet<>();
  private final Map<ObjectId, DamagedObjectException> objects = new HashMap<>();
  private final Map<Long, Positions> positions = new HashMap<>();

  private Duration refusalMemory = FIRST_REFUSAL_MEMORY;
  private @Nullable Moment refusedAt;

  Casualties(Loop loop, Consumer<DamagedObjectException> report) {
    this.loop = loop;
    this.report = report;
    this.forgetting = new Alarm(loop, this::forget);
  }

  void add(ObjectId object, DamagedObjectException damage) {
    objects.put(object, damage);
    note(damage);
  }

  void add(Loss loss) {
    positions.merge(loss.lane(), loss.positions(), Positions::plus);
    note(loss.cause());
  }

  void requireSound(ObjectId object) {
    DamagedObjectException damage = objects.get(object);
    if (damage != null) {
      throw damage;
    }
  }

  Map<Long, Positions> positions() {
    return Map.copyOf(positions);
  }

  void forget() {
    forgetting.cancel();
    reported.clear();
    refusalMemory = Collections.min(List.of(refusalMemory.multipliedBy(2), MEMORY));
    objects.clear();
    positions.clear();
  }

  private void note(DamagedObjectException damage) {
    boolean refusal = damage.getCause() instanceof StoreException;
    if (refusal) {
      if (refusedAt == null || loop.hasPassed(refusedAt.plus(MEMORY.multipliedBy(2)))) {
        refusalMemory = FIRST_REFUSAL_MEMORY;
      }
      refusedAt = loop.now();
    }
    forgetting.ringBy(loop.now().plus(refusal ? refusalMemory : MEMORY));
    if (reported.add(damage.key())) {
      report.accept(damage);
    }
  }
}
