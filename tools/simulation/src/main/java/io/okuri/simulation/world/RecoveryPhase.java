package io.okuri.simulation.world;

import static java.time.Duration.ofDays;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;

import io.okuri.Message;
import io.okuri.QueueName;
import io.okuri.QueueOptions;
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
final class RecoveryPhase {

  /** Longer than a move is remembered, by a clock that was hours out. */
  private static final Duration PAST_DEDUP_WINDOWS = ofDays(3);

  private static final List<QueueName> QUEUES = List.of(Scenario.WORK, Scenario.DEAD);

  private final SimulatedWorld world;
  private final BlockingCalls calls;
  private boolean limitsLifted;

  RecoveryPhase(SimulatedWorld world, List<SimulatedClient> clients) {
    this.world = world;
    this.calls = new BlockingCalls(world, clients);
    this.limitsLifted = !world.scenario.hasLimits();
  }

  void run() {
    awaitQuiet();
    if (world.scenario.has(Feature.SCHEDULES)) {
      new ScheduleClient(world, calls.newClient()).finish(calls);
    }
    new ManifestLoss(world, calls).run();
    drain();
    if (world.scenario.has(Feature.CONSUMER_OUTAGE)) {
      new ConsumerOutage(world, calls).run();
    }
    if (world.scenario.has(Feature.FLOOD) && new TenantFlood(world, calls).run()) {
      drain();
    }
    world.recorder.add(Event.Drained::new);
    calls.closeAll();
    readTotals();
    checkLastMessage();
    collect();
  }

  private void awaitQuiet() {
    calls.clients().forEach(client -> client.process().clock().repair());
    if (world.random.chance(0.3)) {
      calls.clients().forEach(client -> client.process().kill());
    }
    world.eventQueue.run(world.faultInjector.untilAllHaveLanded());
    if (!world.eventQueue.runUntil(
        () -> calls.clients().stream().allMatch(c -> c.unanswered().isEmpty()),
        BlockingCalls.PATIENCE)) {
      throw new StuckException(
          "these calls never returned: "
              + calls.clients().stream().flatMap(c -> c.unanswered().stream()).toList());
    }
    world.eventQueue.run(ofMinutes(1));
    world.recorder.add(Event.Quiet::new);
  }

  /** By a node that has been through it all, by a new one, or by a new one for every round. */
  private void drain() {
    SimulatedClient client =
        calls.clients().stream()
            .filter(SimulatedClient::isUp)
            .findFirst()
            .orElseGet(calls::newClient);
    boolean shortLived = world.random.chance(0.2);
    resume(client);
    long deadline = world.eventQueue.now() + BlockingCalls.PATIENCE.toNanos();
    long ready = Long.MAX_VALUE;
    for (Duration rest = ofSeconds(2); !drainOnce(client); ) {
      if (rest.toSeconds() >= 3 && !limitsLifted) {
        liftLimits(client);
      }
      if (world.eventQueue.now() > deadline) {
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
      world.eventQueue.run(rest);
      // A receive that only clears expired messages gives nothing, and yet the drain goes on.
      long before = ready;
      ready = world.scenario.has(Feature.DEFAULT_EXPIRY) ? readyAtWork(client) : ready;
      rest = ready < before ? rest : rest.multipliedBy(3).dividedBy(2);
    }
    if (!limitsLifted) {
      liftLimits(client);
    }
  }

  private long readyAtWork(SimulatedClient client) {
    return calls.await(client.stats(calls.persist(() -> client.open(Scenario.WORK)))).ready();
  }

  private void resume(SimulatedClient client) {
    for (QueueName name : QUEUES) {
      SimulatedClient.Handle queue = calls.persist(() -> client.reopen(name));
      calls.persist(() -> client.operate(queue, Request.Admin.RESUME, o -> o.setPaused(false)));
      if (world.scenario.has(Feature.DEFAULT_EXPIRY)) {
        calls.persist(
            () ->
                client.operate(
                    queue,
                    Request.Admin.OTHER,
                    o -> o.configure(QueueOptions.none().withoutExpireAfter())));
      }
    }
  }

  /** After one round under the limits, since they would make the rest of a drain slow. */
  private void liftLimits(SimulatedClient client) {
    world.recorder.add(Event.Unlimited::new);
    QueueOptions none =
        QueueOptions.none()
            .withUnlimitedInFlight()
            .withUnlimitedInFlightPerTenant()
            .withUnlimitedRate();
    SimulatedClient.Handle queue = calls.persist(() -> client.open(Scenario.WORK));
    calls.persist(() -> client.operate(queue, Request.Admin.OTHER, admin -> admin.configure(none)));
    limitsLifted = true;
  }

  /** Acks all that can be had now, and says whether there was nothing and nothing is to come. */
  private boolean drainOnce(SimulatedClient client) {
    boolean empty = true;
    for (QueueName name : QUEUES) {
      SimulatedClient.Handle queue = calls.persist(() -> client.open(name));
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
      empty &= calls.await(client.stats(queue)).isEmpty();
    }
    return empty;
  }

  /** With the queues empty and nothing under way, the checker can balance their totals. */
  private void readTotals() {
    SimulatedClient client = calls.newClient();
    for (QueueName name : QUEUES) {
      calls.await(client.stats(calls.await(client.open(name))));
    }
  }

  /** One node has seen the queue empty, another sends, and the ack comes long after the expiry. */
  private void checkLastMessage() {
    SimulatedClient receiver = calls.newClient();
    SimulatedClient sender = calls.newClient();
    SimulatedClient.Handle from = calls.await(receiver.open(Scenario.WORK));
    SimulatedClient.Handle to = calls.await(sender.open(Scenario.WORK));
    Duration delay = calls.await(sender.settings(to)).delay();
    calls.await(receiver.receive(from, 1, Duration.ZERO, ofSeconds(1)));
    Message message = CallTranslator.labelled("last", 0);
    calls.await(
        sender.send(
            to, world.scenario.has(Feature.FIFO) ? message.withGroup("g0") : message, delay));
    world.eventQueue.run(delay.plusMillis(1));
    List<ClaimedMessage> messages =
        calls.await(receiver.receive(from, 1, Duration.ZERO, ofSeconds(1)));
    world.eventQueue.run(ofSeconds(10));
    if (!messages.isEmpty()) {
      calls.await(sender.settle(to, messages, Verdict.ACK, Duration.ZERO));
    }
  }

  private void collect() {
    calls.closeAll();
    world.eventQueue.run(PAST_DEDUP_WINDOWS);
    SimulatedClient client = calls.newClient();
    for (QueueName name : QUEUES) {
      calls.await(
          client.operate(calls.await(client.open(name)), Request.Admin.OTHER, AdminOperations::gc));
    }
    calls.await(client.close());
    world.recorder.add(
        at -> new Event.Collected(at, world.store.keys(), world.coverage.largestManifest()));
  }
}
