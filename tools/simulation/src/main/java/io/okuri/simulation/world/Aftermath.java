package io.okuri.simulation.world;

import static java.time.Duration.ofDays;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;

import io.okuri.Message;
import io.okuri.QueueName;
import io.okuri.engine.queue.AdminOperations;
import io.okuri.engine.receive.ClaimedMessage;
import io.okuri.engine.virtual.StuckException;
import io.okuri.simulation.check.Event;
import io.okuri.simulation.check.Request;
import io.okuri.simulation.check.Verdict;
import java.time.Duration;
import java.util.List;

/**
 * The second part of a run. With the faults over and the clocks right, every call must return, the
 * queues must drain and work as new, and a {@code gc} must leave nothing.
 */
final class Aftermath {

  /** Longer than a move is remembered, by a clock that was hours out. */
  private static final Duration OBLIVION = ofDays(3);

  private static final List<QueueName> QUEUES = List.of(Scenario.WORK, Scenario.DEAD);

  private final World world;
  private final Calls calls;

  Aftermath(World world, List<Client> clients) {
    this.world = world;
    this.calls = new Calls(world, clients);
  }

  void unfold() {
    calmDown();
    new ManifestLoss(world, calls).run();
    drain();
    if (world.scenario.has(Feature.CONSUMER_OUTAGE)) {
      new ConsumerOutage(world, calls).run();
    }
    world.journal.add(Event.Drained::new);
    calls.closeAll();
    tryOut();
    collect();
  }

  private void calmDown() {
    calls.clients().forEach(client -> client.host().clock().repair());
    if (world.dice.chance(0.3)) {
      calls.clients().forEach(client -> client.host().kill());
    }
    world.timeline.run(world.weather.untilAllHaveLanded());
    if (!world.timeline.runUntil(
        () -> calls.clients().stream().allMatch(c -> c.unanswered().isEmpty()), Calls.PATIENCE)) {
      throw new StuckException(
          "these calls never returned: "
              + calls.clients().stream().flatMap(c -> c.unanswered().stream()).toList());
    }
    world.timeline.run(ofMinutes(1));
    world.journal.add(Event.Quiet::new);
  }

  /** By a node that has been through it all, by a new one, or by a new one for every round. */
  private void drain() {
    Client client =
        calls.clients().stream().filter(Client::isUp).findFirst().orElseGet(calls::newClient);
    boolean shortLived = world.dice.chance(0.2);
    resume(client);
    long deadline = world.timeline.now() + Calls.PATIENCE.toNanos();
    for (Duration rest = ofSeconds(2);
        !drainOnce(client);
        rest = rest.multipliedBy(3).dividedBy(2)) {
      if (world.timeline.now() > deadline) {
        throw new StuckException(
            "messages are left: "
                + calls.await(
                    client.operate(
                        calls.await(client.open(Scenario.WORK)),
                        Request.Admin.OTHER,
                        AdminOperations::status)));
      }
      if (shortLived) {
        calls.await(client.close());
        client = calls.newClient();
      }
      world.timeline.run(rest);
    }
  }

  private void resume(Client client) {
    for (QueueName name : QUEUES) {
      Client.Handle queue = calls.persist(() -> client.reopen(name));
      calls.persist(() -> client.operate(queue, Request.Admin.RESUME, o -> o.setPaused(false)));
    }
  }

  /** Acks all that can be had now, and says whether there was nothing and nothing is to come. */
  private boolean drainOnce(Client client) {
    boolean empty = true;
    for (QueueName name : QUEUES) {
      Client.Handle queue = calls.persist(() -> client.open(name));
      for (int round = 0; ; round++) {
        List<ClaimedMessage> messages =
            calls.persist(() -> client.receive(queue, 1000, Duration.ZERO, ofMinutes(1)));
        if (messages.isEmpty()) {
          break;
        } else if (round > 2000) {
          throw new StuckException("messages keep coming, however many are acked");
        }
        empty = false;
        calls.persist(() -> client.settle(queue, messages, Verdict.ACK, Duration.ZERO));
      }
      empty &=
          calls.await(client.operate(queue, Request.Admin.OTHER, AdminOperations::stats)).isEmpty();
    }
    return empty;
  }

  /** One node has seen the queue empty, another sends, and the ack comes long after the expiry. */
  private void tryOut() {
    Client receiver = calls.newClient();
    Client sender = calls.newClient();
    Client.Handle from = calls.await(receiver.open(Scenario.WORK));
    Client.Handle to = calls.await(sender.open(Scenario.WORK));
    Duration delay =
        calls.await(sender.operate(to, Request.Admin.OTHER, AdminOperations::settings)).delay();
    calls.await(receiver.receive(from, 1, Duration.ZERO, ofSeconds(1)));
    Message message = Witness.labelled("last", 0);
    calls.await(
        sender.send(
            to, world.scenario.has(Feature.FIFO) ? message.withGroup("g0") : message, delay));
    world.timeline.run(delay.plusMillis(1));
    List<ClaimedMessage> messages =
        calls.await(receiver.receive(from, 1, Duration.ZERO, ofSeconds(1)));
    world.timeline.run(ofSeconds(10));
    if (!messages.isEmpty()) {
      calls.await(sender.settle(to, messages, Verdict.ACK, Duration.ZERO));
    }
  }

  private void collect() {
    calls.closeAll();
    world.timeline.run(OBLIVION);
    Client client = calls.newClient();
    for (QueueName name : QUEUES) {
      calls.await(
          client.operate(calls.await(client.open(name)), Request.Admin.OTHER, AdminOperations::gc));
    }
    calls.await(client.close());
    world.journal.add(
        at -> new Event.Collected(at, world.store.keys(), world.lookout.largestManifest()));
  }
}
