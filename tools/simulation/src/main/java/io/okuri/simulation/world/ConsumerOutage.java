package io.okuri.simulation.world;

import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;

import io.okuri.Message;
import io.okuri.engine.port.Futures;
import io.okuri.engine.receive.ClaimedMessage;
import io.okuri.engine.worker.Backoff;
import io.okuri.engine.worker.HandlerRunner;
import io.okuri.engine.worker.WorkerGroup;
import io.okuri.engine.worker.WorkerSettings;
import io.okuri.simulation.check.Event;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;

/**
 * Consumers receive and never ack, until every claim has expired five times. Then one is healthy.
 */
final class ConsumerOutage {
  private static final int MESSAGES = 200;
  private static final int EXPIRIES = 5;
  private static final int GROUPS = 4;
  private static final Duration VISIBILITY = ofMinutes(2);

  private final SimulatedWorld world;
  private final BlockingCalls calls;

  ConsumerOutage(SimulatedWorld world, BlockingCalls calls) {
    this.world = world;
    this.calls = calls;
  }

  /** Takes an empty queue, and leaves it empty. */
  void run() {
    calls.closeAll();
    SimulatedClient client = calls.newClient();
    SimulatedClient.Handle queue = calls.await(client.open(Scenario.WORK));
    calls.await(
        Futures.each(
            IntStream.range(0, MESSAGES).boxed().toList(),
            i -> client.send(queue, message(i), Duration.ZERO)));
    for (int expiry = 0; expiry < EXPIRIES; expiry++) {
      world.eventQueue.run(VISIBILITY);
      List<ClaimedMessage> abandoned;
      do {
        abandoned = calls.await(client.receive(queue, MESSAGES, Duration.ZERO, VISIBILITY));
      } while (!abandoned.isEmpty());
    }
    world.eventQueue.run(VISIBILITY);
    world.recorder.add(at -> new Event.OutageOver(at, allowance()));
    WorkerSettings settings =
        new WorkerSettings(
            8,
            64,
            new Backoff(ofSeconds(1), ofSeconds(1)),
            ofMinutes(1),
            ofSeconds(1),
            WorkerSettings.Until.EMPTY,
            List.of());
    calls.await(
        client.startWorker(
            queue,
            worker ->
                new WorkerGroup(
                    queue.queue(), settings, jobs -> succeed(client, queue, worker, jobs))));
    world.coverage.saw(RarePath.OUTAGE_DRAINED);
  }

  /**
   * One at a time, each message would take a claim and an ack: two round trips at least. Records
   * add a commit for each step of them that leaves the manifest.
   */
  private Duration allowance() {
    Scenario scenario = world.scenario;
    int spills = scenario.has(Feature.KEEP) ? MESSAGES / scenario.limits().recordsAStep() : 0;
    return scenario
        .latency()
        .multipliedBy(MESSAGES)
        .plus(scenario.writeInterval().multipliedBy(spills))
        .plusSeconds(3);
  }

  private Message message(int number) {
    Message message = CallTranslator.labelled("o" + number, 0);
    return world.scenario.has(Feature.FIFO) ? message.withGroup("g" + number % GROUPS) : message;
  }

  private HandlerRunner.Run succeed(
      SimulatedClient client,
      SimulatedClient.Handle queue,
      long worker,
      List<ClaimedMessage> jobs) {
    return new SimulatedHandlerCall(
        world, client, queue.place(), worker, jobs, /* faulty= */ false);
  }
}
