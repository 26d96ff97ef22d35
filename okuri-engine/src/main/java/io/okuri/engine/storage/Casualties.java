package io.okuri.engine.storage;

import io.okuri.DamagedObjectException;
import io.okuri.engine.model.ObjectId;
import io.okuri.engine.model.Positions;
import io.okuri.engine.port.Alarm;
import io.okuri.engine.port.Loop;
import io.okuri.engine.transition.Loss;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;

/**
 * The damage that this node has met in one shard, so that it reports each case once and steps
 * around it. It forgets now and then, in case an operator has restored the objects.
 */
final class Casualties {
  private static final Duration MEMORY = Duration.ofMinutes(5);

  private final Loop loop;
  private final Consumer<DamagedObjectException> report;
  private final Alarm forgetting;
  private final Set<String> reported = new HashSet<>();
  private final Map<ObjectId, DamagedObjectException> objects = new HashMap<>();
  private final Map<Long, Positions> positions = new HashMap<>();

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
    objects.clear();
    positions.clear();
  }

  private void note(DamagedObjectException damage) {
    forgetting.ringBy(loop.now().plus(MEMORY));
    if (reported.add(damage.key())) {
      report.accept(damage);
    }
  }
}
