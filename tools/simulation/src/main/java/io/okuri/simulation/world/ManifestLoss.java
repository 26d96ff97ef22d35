package io.okuri.simulation.world;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;

import io.okuri.engine.format.ShardKeys;
import io.okuri.engine.manifest.Manifest;
import io.okuri.engine.queue.AdminOperations;
import io.okuri.simulation.check.Event;
import io.okuri.simulation.check.Request;
import io.okuri.spi.StoredObject;
import io.okuri.spi.Version;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/**
 * An operator's slip, once the other faults are over. A manifest is deleted or ruined, and people
 * do what they then would: create the queue, run {@code gc} and wait. Then it is restored or
 * salvaged.
 */
final class ManifestLoss {
  private final SimulatedWorld world;
  private final SeededRandom random;
  private final BlockingCalls calls;

  ManifestLoss(SimulatedWorld world, BlockingCalls calls) {
    this.world = world;
    this.random = world.random;
    this.calls = calls;
  }

  void run() {
    boolean salvage = world.scenario.has(Feature.MANIFEST_SALVAGED);
    if (!salvage && !world.scenario.has(Feature.MANIFEST_RESTORED)) {
      return;
    }
    calls.persist(() -> calls.newClient().open(Scenario.WORK));
    // Such a store lets a node that is behind put its old state in the place of a missing manifest.
    if (salvage || world.scenario.has(Feature.REPLACE_CREATES)) {
      calls.killAll();
    }
    String key =
        random.oneOf(
            world.store.keys().stream()
                .filter(k -> k.startsWith(ShardKeys.manifestsOf(Scenario.WORK)))
                .toList());
    StoredObject sound = world.store.read(key).orElseThrow();
    // A salvage can only lose nothing if the small batches inside the manifest are still there.
    Optional<StoredObject> harmed =
        !salvage && leavesATrace(key) && random.chance(0.8)
            ? Optional.empty()
            : Optional.of(ruined(sound));
    world.recorder.fault(() -> key + (harmed.isEmpty() ? " is deleted" : " is ruined"));
    world.manifestLost = true;
    world.store.swap(key, harmed);
    tryCreateAndGc();
    calls.killAll();
    if (salvage) {
      salvage();
    } else {
      world.store.swap(key, Optional.of(sound));
      world.coverage.saw(RarePath.MANIFEST_RESTORED);
    }
    world.manifestLost = false;
  }

  /** A queue's only object, or the newest slot of a ring's first lap, can go without any. */
  private boolean leavesATrace(String key) {
    int dot = key.lastIndexOf('.');
    Manifest head = world.coverage.head(key.substring(0, dot)).orElseThrow();
    return head.history().ringSize() > 1
        ? head.sequence() > Integer.parseInt(key.substring(dot + 1))
        : head.state().lanes().stream().anyMatch(lane -> lane.objectCount() > 0);
  }

  private static StoredObject ruined(StoredObject sound) {
    byte[] bytes = sound.body().clone();
    bytes[0] ^= 1;
    return new StoredObject(bytes, new Version("ruined"));
  }

  private void tryCreateAndGc() {
    SimulatedClient client = calls.newClient();
    for (int round = 0; round < 2; round++) {
      calls.await(
          client
              .reopen(Scenario.WORK)
              .thenCompose(queue -> client.operate(queue, Request.Admin.OTHER, AdminOperations::gc))
              .exceptionally(refused -> 0L));
      world.eventQueue.run(ofMinutes(8));
    }
  }

  private void salvage() {
    world.recorder.add(Event.Salvaging::new);
    if (random.chance(0.6)) {
      CompletableFuture<?> first = calls.newClient().salvage();
      world.coverage.sawIf(
          !world.eventQueue.runUntil(first::isDone, random.between(ofMillis(200), ofSeconds(10))),
          RarePath.SALVAGE_RESUMED);
      calls.killAll();
    }
    SimulatedClient client = calls.newClient();
    calls.persist(client::salvage);
    world.coverage.saw(RarePath.MANIFEST_SALVAGED);
  }
}
