package io.okuri.simulation.world;

import static java.time.Duration.ofMinutes;
import static java.util.concurrent.CompletableFuture.failedFuture;

import io.okuri.UnknownOutcomeException;
import io.okuri.engine.port.Futures;
import io.okuri.engine.virtual.StuckException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;

/** Makes calls one after another, once the faults are over and each of them has to succeed. */
final class BlockingCalls {
  /** Far beyond every timeout, delay and claim of a scenario, and the skew that windows allow. */
  static final Duration PATIENCE = ofMinutes(30);

  private static final int TRIES = 50;

  private final SimulatedWorld world;
  private final List<SimulatedClient> clients;

  BlockingCalls(SimulatedWorld world, List<SimulatedClient> clients) {
    this.world = world;
    this.clients = new ArrayList<>(clients);
  }

  /** Every client that there has been. */
  List<SimulatedClient> clients() {
    return clients;
  }

  SimulatedClient newClient() {
    SimulatedClient client = new SimulatedClient(world);
    clients.add(client);
    return client;
  }

  void closeAll() {
    clients.stream().filter(SimulatedClient::isUp).forEach(client -> await(client.close()));
    if (!world.eventQueue.runUntil(
        () -> clients.stream().allMatch(c -> c.process().isDead()), PATIENCE)) {
      throw new StuckException("a node never finished closing");
    }
  }

  /** Kills every node, and lets their requests land. */
  void killAll() {
    clients.forEach(client -> client.process().kill());
    world.eventQueue.run(world.faultInjector.untilAllHaveLanded());
  }

  /** Other nodes still do chores, and with a tiny table of writers a lost race can end unknown. */
  <T> T persist(Supplier<CompletableFuture<T>> call) {
    return await(retrying(call, TRIES));
  }

  <T> T await(CompletableFuture<T> call) {
    if (!world.eventQueue.runUntil(call::isDone, PATIENCE)) {
      throw new StuckException("a call hung after the faults were over");
    }
    try {
      return call.join();
    } catch (RuntimeException e) {
      throw new StuckException("a call failed after the faults were over: " + Futures.unwrap(e));
    }
  }

  private static <T> CompletableFuture<T> retrying(Supplier<CompletableFuture<T>> call, int tries) {
    return Futures.recover(
        call.get(),
        e ->
            e instanceof UnknownOutcomeException && tries > 1
                ? retrying(call, tries - 1)
                : failedFuture(e));
  }
}
