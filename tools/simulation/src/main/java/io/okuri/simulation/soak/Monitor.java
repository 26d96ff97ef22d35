package io.okuri.simulation.soak;

/** What watches a run. */
record Monitor(
    RunClock clock,
    Violations violations,
    CallWatchdog calls,
    SendLedger ledger,
    EventCounts counts) {

  /** Starts the thread that moves the clock and checks the calls, for the life of the JVM. */
  static Monitor start(Timing timing) {
    RunClock clock = new RunClock();
    Violations violations = new Violations();
    Monitor monitor =
        new Monitor(
            clock,
            violations,
            new CallWatchdog(clock, violations),
            new SendLedger(clock, timing.requestLimit(), violations),
            new EventCounts());
    new Thread(monitor::tick, "soak-clock").start();
    return monitor;
  }

  private void tick() {
    try {
      while (true) {
        Thread.sleep(RunClock.TICK.toMillis());
        clock.advance(RunClock.TICK);
        calls.check();
      }
    } catch (InterruptedException e) {
      throw new IllegalStateException(e);
    }
  }
}
