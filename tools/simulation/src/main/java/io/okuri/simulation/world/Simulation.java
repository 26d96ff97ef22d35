package io.okuri.simulation.world;

import io.okuri.engine.virtual.StuckException;
import io.okuri.simulation.check.Checker;
import io.okuri.simulation.check.Violation;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;

/**
 * One seed's run: a {@link FaultPhase}, its {@link RecoveryPhase}, and the checker's judgement of
 * both.
 */
public final class Simulation {
  /**
   * How a run went.
   *
   * @param operations the calls that clients made, and the jobs that handlers were given
   * @param fingerprint a hash of every request, every byte written and the time of every event
   */
  public record Result(
      long seed,
      List<Violation> violations,
      long operations,
      long faults,
      Map<RarePath, Long> paths,
      long fingerprint) {}

  private Simulation() {}

  /** Runs a seed on the calling thread. Tracing does not change what happens. */
  public static Result run(long seed, Optional<Consumer<String>> trace) {
    SimulatedWorld world = new SimulatedWorld(seed, trace);
    HistoryRecorder recorder = world.recorder;
    recorder.note(world.scenario::toString);
    // The engine reports in this way an exception from one of its own callbacks. Each is a bug.
    Thread.UncaughtExceptionHandler usual = Thread.currentThread().getUncaughtExceptionHandler();
    Thread.currentThread()
        .setUncaughtExceptionHandler(
            (thread, e) ->
                recorder.alarm(
                    "a step of the engine threw "
                        + CallTranslator.suspicion(e).orElse(e.toString())));
    try {
      new RecoveryPhase(world, new FaultPhase(world).run()).run();
    } catch (StuckException e) {
      recorder.alarm(String.valueOf(e.getMessage()));
    } catch (RuntimeException | StackOverflowError e) {
      recorder.alarm(
          "a turn of a node's loop threw " + CallTranslator.suspicion(e).orElse(e.toString()));
    } finally {
      Thread.currentThread().setUncaughtExceptionHandler(usual);
    }
    return new Result(
        seed,
        Checker.judge(recorder.events(), world.scenario.guarantees()),
        recorder.calls(),
        recorder.faults(),
        world.coverage.counts(),
        recorder.fingerprint());
  }
}
