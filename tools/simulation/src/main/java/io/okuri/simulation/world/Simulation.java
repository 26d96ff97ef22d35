package io.okuri.simulation.world;

import io.okuri.engine.virtual.StuckException;
import io.okuri.simulation.check.Checker;
import io.okuri.simulation.check.Violation;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;

/** One seed's run: a {@link Storm}, its {@link Aftermath}, and the checker's judgement of both. */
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
    World world = new World(seed, trace);
    Journal journal = world.journal;
    journal.note(world.scenario::toString);
    // The engine reports in this way an exception from one of its own callbacks. Each is a bug.
    Thread.UncaughtExceptionHandler usual = Thread.currentThread().getUncaughtExceptionHandler();
    Thread.currentThread()
        .setUncaughtExceptionHandler(
            (thread, e) ->
                journal.alarm(
                    "a step of the engine threw " + Witness.suspicion(e).orElse(e.toString())));
    try {
      new Aftermath(world, new Storm(world).rage()).unfold();
    } catch (StuckException e) {
      journal.alarm(String.valueOf(e.getMessage()));
    } catch (RuntimeException | StackOverflowError e) {
      journal.alarm("a turn of a node's loop threw " + Witness.suspicion(e).orElse(e.toString()));
    } finally {
      Thread.currentThread().setUncaughtExceptionHandler(usual);
    }
    return new Result(
        seed,
        Checker.judge(journal.events(), world.scenario.terms()),
        journal.calls(),
        journal.faults(),
        world.lookout.counts(),
        journal.fingerprint());
  }
}
