package io.okuri.benchmarks;

import com.sun.management.OperatingSystemMXBean;
import java.io.IOException;
import java.lang.management.ManagementFactory;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Locale;
import java.util.stream.Stream;

/** Says what a figure was measured on. */
final class Machine {
  private Machine() {}

  /** The load average shows whether other work was competing, so ask before the first run. */
  static String describe() {
    OperatingSystemMXBean system = ManagementFactory.getPlatformMXBean(OperatingSystemMXBean.class);
    return String.format(
        Locale.ROOT,
        "%d cores of %s, %.0f GiB, %s, Java %s. Load average beforehand: %.1f.",
        system.getAvailableProcessors(),
        processor(system.getArch()),
        system.getTotalMemorySize() / (double) (1 << 30),
        system.getName(),
        System.getProperty("java.version"),
        system.getSystemLoadAverage());
  }

  private static String processor(String otherwise) {
    try (Stream<String> lines = Files.lines(Path.of("/proc/cpuinfo"))) {
      return lines
          .filter(line -> line.startsWith("model name"))
          .map(line -> line.substring(line.indexOf(':') + 1).strip())
          .findFirst()
          .orElse(otherwise);
    } catch (IOException notLinux) {
      return otherwise;
    }
  }
}
