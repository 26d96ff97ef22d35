package io.okuri.simulation.world;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;

import io.okuri.PermanentFailureException;
import io.okuri.RetryLaterException;
import io.okuri.engine.hold.Progress;
import io.okuri.engine.port.MonotonicTime;
import io.okuri.engine.receive.ClaimedMessage;
import io.okuri.engine.value.Bytes;
import io.okuri.engine.worker.HandlerFailure;
import io.okuri.engine.worker.HandlerRunner;
import io.okuri.simulation.check.QueueIncarnation;
import io.okuri.simulation.check.Reply;
import io.okuri.simulation.check.Verdict;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;

/**
 * One call of a handler. A faulty one may have to wait for a thread, takes its time and often
 * fails.
 */
final class SimulatedHandlerCall implements HandlerRunner.Run {
  private final SimulatedWorld world;
  private final SeededRandom random;
  private final SimulatedClient client;
  private final boolean faulty;
  private final CompletableFuture<List<Optional<HandlerFailure>>> outcomes =
      new CompletableFuture<>();
  private final List<Long> calls = new ArrayList<>();
  private final List<ClaimedMessage> jobs;
  private final Map<Integer, Verdict> verdicts = new HashMap<>();
  private final BitSet cancelled = new BitSet();
  private Optional<MonotonicTime> startedAt = Optional.empty();
  private boolean withdrawn;

  SimulatedHandlerCall(
      SimulatedWorld world,
      SimulatedClient client,
      QueueIncarnation place,
      long worker,
      List<ClaimedMessage> jobs,
      boolean faulty) {
    this.world = world;
    this.random = world.random;
    this.client = client;
    this.faulty = faulty;
    this.jobs = jobs;
    // The checker takes a job's start for a time at which its worker held the group.
    if (faulty && !world.scenario.has(Feature.FIFO) && random.chance(0.03)) {
      client.process().after(random.upTo(ofSeconds(5)), () -> begin(place, worker, jobs));
    } else {
      begin(place, worker, jobs);
    }
  }

  @Override
  public CompletableFuture<List<Optional<HandlerFailure>>> outcomes() {
    return outcomes;
  }

  @Override
  public Optional<MonotonicTime> startedAt() {
    return startedAt;
  }

  @Override
  public boolean withdraw() {
    withdrawn = startedAt.isEmpty();
    world.coverage.sawIf(withdrawn, RarePath.JOB_WITHDRAWN);
    return withdrawn;
  }

  @Override
  public void cancel(int index) {
    world.coverage.saw(RarePath.JOB_CANCELLED);
    cancelled.set(index);
    if (startedAt.isPresent()) {
      // A job that a client has cancelled may succeed all the same.
      end(
          index,
          world.unwanted.contains(jobs.get(index).id()) && random.chance(0.3)
              ? Verdict.ACK
              : Verdict.NACK);
    }
  }

  @Override
  public Optional<Progress> progress(int index) {
    return startedAt.map(
        start -> new Progress(client.process().now().since(start).toSecondsPart(), "working"));
  }

  @Override
  public Optional<Bytes> result(int index) {
    return Optional.of(jobs.get(index))
        .filter(job -> world.scenario.mayKeep())
        .map(CallTranslator::resultOf);
  }

  private void begin(QueueIncarnation place, long worker, List<ClaimedMessage> jobs) {
    if (withdrawn) {
      return;
    }
    startedAt = Optional.of(client.process().now());
    // Below zero, so that it is no receive's number.
    long batch = -world.nextSerial();
    for (ClaimedMessage job : jobs) {
      calls.add(
          world.recorder.began(
              client.process().name(), place, CallTranslator.job(worker, batch, job)));
    }
    cancelled.stream().forEach(index -> end(index, Verdict.NACK));
    Duration time = faulty ? runTime() : ofMillis(1);
    if (time.toSeconds() > 0) {
      world.knownJobs.add(
          new SimulatedWorld.KnownJob(
              CallTranslator.labelOf(jobs.get(0).text()), jobs.get(0).id()));
    }
    client.process().after(time, this::finish);
  }

  private Duration runTime() {
    if (world.scenario.has(Feature.UPGRADE) && random.chance(0.03)) {
      return random.between(ofSeconds(16), ofSeconds(24));
    }
    return random.chance(0.95)
        ? random.between(ofMillis(1), ofMillis(100))
        : random.between(ofMillis(500), ofSeconds(10));
  }

  private void finish() {
    outcomes.complete(
        IntStream.range(0, calls.size())
            .mapToObj(index -> finish(index).map(HandlerFailure::of))
            .toList());
  }

  private Optional<Throwable> finish(int index) {
    if (verdicts.containsKey(index)) {
      return verdicts.get(index) == Verdict.ACK
          ? Optional.empty()
          : Optional.of(new CancellationException());
    }
    int roll = faulty ? random.between(1, 20) : 20;
    end(index, roll > 4 ? Verdict.ACK : roll == 1 ? Verdict.BURY : Verdict.NACK);
    return switch (roll) {
      case 1 ->
          Optional.of(
              new PermanentFailureException("half a character: " + (char) (0xD800 + index)));
      case 2 ->
          Optional.of(
              world.scenario.has(Feature.HOLD_BACK) && random.chance(0.2)
                  ? RetryLaterException.forWholeQueue(ofMillis(500))
                  : new RetryLaterException(ofSeconds(random.oneOf(0, 2, 15))));
      case 3, 4 -> Optional.of(new IOException("it did not work"));
      default -> Optional.empty();
    };
  }

  private void end(int index, Verdict verdict) {
    if (verdicts.putIfAbsent(index, verdict) == null) {
      world.recorder.ended(calls.get(index), new Reply.Handled(verdict));
    }
  }
}
