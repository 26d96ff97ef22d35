package io.okuri.simulation.world;

import static java.time.Duration.ofDays;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static java.util.concurrent.CompletableFuture.failedFuture;

import io.okuri.Message;
import io.okuri.QueueName;
import io.okuri.UnknownOutcomeException;
import io.okuri.engine.port.Futures;
import io.okuri.engine.queue.Operator;
import io.okuri.engine.shard.Claimed;
import io.okuri.simulation.check.Event;
import io.okuri.simulation.check.Request;
import io.okuri.simulation.check.Verdict;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;

/**
 * The second part of a run. With the faults over and the clocks right, every call must return, the
 * queues must drain and work as new, and a {@code gc} must leave nothing.
 */
final class Aftermath {
  /** Far beyond every timeout, delay and claim of a scenario, and the skew that windows allow. */
  private static final Duration PATIENCE = ofMinutes(30);

  /** Longer than a move is remembered, by a clock that was hours out. */
  private static final Duration OBLIVION = ofDays(3);

  private static final int TRIES = 50;
  private static final List<QueueName> QUEUES = List.of(Scenario.WORK, Scenario.DEAD);

  private final World world;
  private final List<Client> clients;

  Aftermath(World world, List<Client> clients) {
    this.world = world;
    this.clients = new ArrayList<>(clients);
  }

  void unfold() {
    calmDown();
    drain();
    closeAll();
    tryOut();
    collect();
  }

  private void calmDown() {
    clients.forEach(client -> client.host().clock().repair());
    if (world.dice.chance(0.3)) {
      clients.forEach(client -> client.host().kill());
    }
    world.timeline.run(world.weather.untilAllHaveLanded());
    if (!world.timeline.runUntil(
        () -> clients.stream().allMatch(c -> c.unanswered().isEmpty()), PATIENCE)) {
      throw new Stuck(
          "these calls never returned: "
              + clients.stream().flatMap(c -> c.unanswered().stream()).toList());
    }
    world.timeline.run(ofMinutes(1));
    world.journal.add(Event.Quiet::new);
  }

  /** By a node that has been through it all, by a new one, or by a new one for every round. */
  private void drain() {
    Client client = clients.stream().filter(Client::isUp).findFirst().orElseGet(this::newClient);
    boolean shortLived = world.dice.chance(0.2);
    resume(client);
    long deadline = world.timeline.now() + PATIENCE.toNanos();
    for (Duration rest = ofSeconds(2);
        !drainOnce(client);
        rest = rest.multipliedBy(3).dividedBy(2)) {
      if (world.timeline.now() > deadline) {
        throw new Stuck(
            "messages are left: "
                + await(
                    client.operate(
                        await(client.open(Scenario.WORK)), Request.Admin.OTHER, Operator::status)));
      }
      if (shortLived) {
        await(client.close());
        client = newClient();
      }
      world.timeline.run(rest);
    }
    world.journal.add(Event.Drained::new);
  }

  private void resume(Client client) {
    for (QueueName name : QUEUES) {
      Client.Handle queue = persist(() -> client.reopen(name));
      persist(() -> client.operate(queue, Request.Admin.RESUME, o -> o.setPaused(false)));
    }
  }

  /** Acks all that can be had now, and says whether there was nothing and nothing is to come. */
  private boolean drainOnce(Client client) {
    boolean empty = true;
    for (QueueName name : QUEUES) {
      Client.Handle queue = persist(() -> client.open(name));
      for (int round = 0; ; round++) {
        List<Claimed> messages =
            persist(() -> client.receive(queue, 1000, Duration.ZERO, ofMinutes(1)));
        if (messages.isEmpty()) {
          break;
        } else if (round > 2000) {
          throw new Stuck("messages keep coming, however many are acked");
        }
        empty = false;
        persist(() -> client.settle(queue, messages, Verdict.ACK, Duration.ZERO));
      }
      empty &= await(client.operate(queue, Request.Admin.OTHER, Operator::stats)).isEmpty();
    }
    return empty;
  }

  /** One node has seen the queue empty, another sends, and the ack comes long after the expiry. */
  private void tryOut() {
    Client receiver = newClient();
    Client sender = newClient();
    Client.Handle from = await(receiver.open(Scenario.WORK));
    Client.Handle to = await(sender.open(Scenario.WORK));
    Duration delay = await(sender.operate(to, Request.Admin.OTHER, Operator::settings)).delay();
    await(receiver.receive(from, 1, Duration.ZERO, ofSeconds(1)));
    Message message = Witness.labelled("last", 0);
    await(
        sender.send(
            to, world.scenario.has(Feature.FIFO) ? message.withGroup("g0") : message, delay));
    world.timeline.run(delay.plusMillis(1));
    List<Claimed> messages = await(receiver.receive(from, 1, Duration.ZERO, ofSeconds(1)));
    world.timeline.run(ofSeconds(10));
    if (!messages.isEmpty()) {
      await(sender.settle(to, messages, Verdict.ACK, Duration.ZERO));
    }
  }

  private void collect() {
    closeAll();
    world.timeline.run(OBLIVION);
    Client client = newClient();
    for (QueueName name : QUEUES) {
      await(client.operate(await(client.open(name)), Request.Admin.OTHER, Operator::gc));
    }
    await(client.close());
    world.journal.add(
        at -> new Event.Collected(at, world.store.keys(), world.lookout.largestManifest()));
  }

  private void closeAll() {
    clients.stream().filter(Client::isUp).forEach(client -> await(client.close()));
    if (!world.timeline.runUntil(
        () -> clients.stream().allMatch(c -> c.host().isDead()), PATIENCE)) {
      throw new Stuck("a node never finished closing");
    }
  }

  /** Other nodes still do chores, and with a tiny table of writers a lost race can end unknown. */
  private <T> T persist(Supplier<CompletableFuture<T>> call) {
    return await(retrying(call, TRIES));
  }

  private static <T> CompletableFuture<T> retrying(Supplier<CompletableFuture<T>> call, int tries) {
    return Futures.recover(
        call.get(),
        e ->
            e instanceof UnknownOutcomeException && tries > 1
                ? retrying(call, tries - 1)
                : failedFuture(e));
  }

  private Client newClient() {
    Client client = new Client(world);
    clients.add(client);
    return client;
  }

  private <T> T await(CompletableFuture<T> call) {
    if (!world.timeline.runUntil(call::isDone, PATIENCE)) {
      throw new Stuck("a call hung after the faults were over");
    }
    try {
      return call.join();
    } catch (RuntimeException e) {
      throw new Stuck("a call failed after the faults were over: " + Futures.unwrap(e));
    }
  }
}
