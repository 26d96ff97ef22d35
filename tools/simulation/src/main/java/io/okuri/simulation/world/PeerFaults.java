package io.okuri.simulation.world;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;

import io.okuri.engine.virtual.RequestFault;
import io.okuri.engine.virtual.VirtualNetwork;
import io.okuri.engine.virtual.VirtualProcess;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/** The network between the nodes, and what goes wrong with it and with their coordinator. */
final class PeerFaults {
  private static final double STALL_RATE = 0.02;

  private record Path(String from, String to) {}

  private final SimulatedWorld world;
  private final SeededRandom random;
  private final VirtualNetwork network;
  private final Map<Path, Long> cutUntil = new HashMap<>();

  PeerFaults(SimulatedWorld world) {
    this.world = world;
    this.random = world.random;
    this.network = new VirtualNetwork(world.eventQueue, this::delay);
  }

  VirtualNetwork network() {
    return network;
  }

  /** Perhaps does some harm, most often to the coordinator. */
  void disturb(List<SimulatedClient> clients) {
    if (!world.scenario.has(Feature.PEERS) || !isActive() || !random.chance(0.2)) {
      return;
    }
    VirtualProcess other = random.oneOf(clients).process();
    VirtualProcess leader =
        clients.stream()
            .map(SimulatedClient::process)
            .filter(process -> world.coverage.coordinator().equals(Optional.of(process.name())))
            .findFirst()
            .orElse(other);
    Duration length = random.between(ofMillis(300), ofSeconds(7));
    switch (random.between(1, 10)) {
      case 1, 2 -> {
        world.recorder.fault(() -> leader.name() + " is frozen for " + length);
        leader.pauseFor(length);
      }
      case 3 -> {
        world.recorder.fault(() -> leader.name() + " is killed, perhaps with its machine");
        if (random.chance(0.3)) {
          network.vanish(leader);
        }
        leader.kill();
      }
      case 4 -> cut(leader, other, length);
      case 5 -> cut(other, leader, length);
      case 6 ->
          clients.forEach(
              client -> {
                cut(client.process(), other, length);
                cut(other, client.process(), length);
              });
      case 7 -> {
        // Forwards are given up, later ones succeed, and only then do the old copies arrive.
        Duration frozen = length.plusSeconds(6);
        world.recorder.fault(
            () -> leader.name() + " is frozen for " + frozen + ", and no node can commit at first");
        leader.pauseFor(frozen);
        world.faultInjector.beginOutage(RequestFault.FORBIDDEN, any -> true, ofSeconds(2));
      }
      default -> {
        VirtualProcess victim = random.oneOf(List.of(leader, other));
        world.recorder.fault(() -> "the connections of " + victim.name() + " are reset");
        network.reset(victim);
      }
    }
  }

  private void cut(VirtualProcess from, VirtualProcess to, Duration length) {
    world.recorder.fault(
        () -> "nothing gets from %s to %s for %s".formatted(from.name(), to.name(), length));
    cutUntil.put(new Path(from.name(), to.name()), world.eventQueue.now() + length.toNanos());
  }

  private Duration delay(VirtualProcess from, VirtualProcess to) {
    long now = world.eventQueue.now();
    Duration delay =
        random
            .upTo(ofMillis(5))
            .plusNanos(
                Math.max(0, cutUntil.getOrDefault(new Path(from.name(), to.name()), 0L) - now))
            .plus(
                isActive() && random.chance(STALL_RATE)
                    ? random.upTo(ofMillis(random.oneOf(100, 100, 1500)))
                    : Duration.ZERO);
    world.faultInjector.expectLandingAt(now + delay.toNanos());
    return delay;
  }

  private boolean isActive() {
    return world.faultInjector.isActive() && !world.scenario.faultKinds().isEmpty();
  }
}
