package io.okuri.benchmarks;

import com.sun.management.OperatingSystemMXBean;
import java.lang.management.ManagementFactory;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.stream.Stream;

/**
 * A flat-out rate, with where the processor's time went meanwhile.
 *
 * @param rate messages a second
 * @param ownCores how many cores this JVM kept busy
 * @param otherCores and the rest of the machine, which is the server if nothing else runs
 */
record CpuUsage(String what, double rate, double ownCores, double otherCores) {
  static CpuUsage of(String what, Callable<Double> run) throws Exception {
    OperatingSystemMXBean system = ManagementFactory.getPlatformMXBean(OperatingSystemMXBean.class);
    system.getCpuLoad(); // Each reading covers the time since the one before.
    long ownBefore = system.getProcessCpuTime();
    long start = System.nanoTime();
    double rate = run.call();
    double own = (system.getProcessCpuTime() - ownBefore) / (double) (System.nanoTime() - start);
    double all = system.getCpuLoad() * system.getAvailableProcessors();
    return new CpuUsage(what, rate, own, Math.max(0, all - own));
  }

  static Table table(CpuUsage... profiles) {
    return new Table(
        List.of("Processor time", "Cores busy", "µs a message: client", "µs a message: server"),
        Stream.of(profiles).map(CpuUsage::row).toList());
  }

  Measurement figure() {
    return Measurement.of(what, rate, Unit.A_SECOND);
  }

  private List<String> row() {
    return List.of(
        what,
        Unit.PLAIN.format(ownCores + otherCores),
        Unit.PLAIN.format(ownCores * 1e6 / rate),
        Unit.PLAIN.format(otherCores * 1e6 / rate));
  }
}
