package io.okuri.simulation.world;

import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;

import io.okuri.Message;
import io.okuri.QueueName;
import io.okuri.QueueNotFoundException;
import io.okuri.QueueOptions;
import io.okuri.ReceiveOptions;
import io.okuri.Schedule;
import io.okuri.engine.port.Futures;
import io.okuri.engine.queue.OpenQueue;
import io.okuri.engine.receive.ClaimedMessage;
import io.okuri.engine.transition.Settle;
import io.okuri.engine.virtual.VirtualClock;
import io.okuri.simulation.check.Event;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;

/**
 * A replica that declares two schedules as it starts, and receives their runs. They have a FIFO
 * queue of their own, whose sequence numbers tell the checker the order in which runs were stored.
 */
final class ScheduleClient {
  static final QueueName QUEUE = new QueueName("ticks");

  private static final String OVERLAPPING = "overlapping";
  private static final String APART = "apart";
  private static final List<String> NAMES = List.of(OVERLAPPING, APART);

  /** A fast clock's nack hides a run, and so the later ones of its group, for five minutes. */
  private static final Duration PATIENCE = ofMinutes(6);

  private static final Duration FAR_AHEAD = ofMinutes(2);

  private final SimulatedWorld world;
  private final SimulatedClient client;

  /** By schedule, when the latest run that had come due by a right clock was due. */
  private final Map<String, Long> lastDue = new HashMap<>();

  ScheduleClient(SimulatedWorld world, SimulatedClient client) {
    this.world = world;
    this.client = client;
  }

  /** Goes on for as long as the faults last. */
  void start() {
    if (isActive()) {
      Futures.when(
          declare(),
          this::keepReceiving,
          failure -> client.process().after(ofSeconds(1), this::start));
    }
  }

  /**
   * With the faults over, waits for each schedule to fire, and then removes them and their queue.
   */
  void finish(BlockingCalls calls) {
    OpenQueue queue = calls.persist(this::declare);
    long began = world.eventQueue.now();
    NAMES.forEach(name -> world.recorder.add(at -> new Event.Awaited(at, name)));
    while (world.eventQueue.now() < began + PATIENCE.toNanos()
        && NAMES.stream()
            .anyMatch(name -> lastDue.getOrDefault(name, 0L) < began + ofSeconds(1).toNanos())) {
      calls.persist(() -> receive(queue));
    }
    calls.persist(
        () ->
            client.quietly(
                () ->
                    queue
                        .admin()
                        .delete()
                        .exceptionallyCompose(
                            e ->
                                Futures.unwrap(e) instanceof QueueNotFoundException
                                    ? completedFuture(null)
                                    : failedFuture(e))));
  }

  private boolean isActive() {
    return client.isUp() && world.faultInjector.isActive();
  }

  private CompletableFuture<OpenQueue> declare() {
    return client
        .openOther(QUEUE, QueueOptions.none().withFormat(2).withFifo(true).withUnlimitedAttempts())
        .thenCompose(
            queue ->
                Futures.each(
                        NAMES,
                        name ->
                            client.quietly(
                                () ->
                                    queue
                                        .schedules()
                                        .put(
                                            name,
                                            name.equals(APART)
                                                ? Schedule.cron("*/3 * * * * *")
                                                : Schedule.every(ofSeconds(2)).withOverlap(true),
                                            Message.of(name).withGroup(name))))
                    .thenApply(stored -> queue));
  }

  private void keepReceiving(OpenQueue queue) {
    if (isActive()) {
      Futures.whenDone(
          receive(queue),
          () ->
              client.process().after(world.random.upTo(ofSeconds(1)), () -> keepReceiving(queue)));
    }
  }

  private CompletableFuture<?> receive(OpenQueue queue) {
    return client
        .quietly(
            () ->
                queue.receive(
                    ReceiveOptions.upTo(10).withWait(ofSeconds(2)).withVisibility(ofSeconds(2))))
        .thenCompose(
            runs -> {
              runs.forEach(this::record);
              Settle.Verdict verdict =
                  isActive() && world.random.chance(0.2)
                      ? new Settle.Nack(ofSeconds(4))
                      : new Settle.Ack();
              return client.quietly(
                  () ->
                      queue.settle(
                          runs.stream().map(ClaimedMessage::decodedReceipt).toList(),
                          verdict,
                          Duration.ZERO));
            });
  }

  private void record(ClaimedMessage run) {
    long due = nanosOf(run.scheduledFor().orElseThrow());
    if (due <= world.eventQueue.now()) {
      lastDue.merge(run.text(), due, Math::max);
    }
    world.coverage.sawIf(
        due > world.eventQueue.now() + FAR_AHEAD.toNanos(), RarePath.TICK_FIRED_BY_A_FAST_CLOCK);
    world.recorder.add(
        at ->
            new Event.Fired(
                at,
                run.text(),
                run.text().equals(OVERLAPPING),
                run.sequence().orElseThrow(),
                due,
                nanosOf(run.sentAt())));
  }

  private static long nanosOf(Instant time) {
    return Duration.between(VirtualClock.START, time).toNanos();
  }
}
