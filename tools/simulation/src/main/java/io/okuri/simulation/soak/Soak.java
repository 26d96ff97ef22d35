package io.okuri.simulation.soak;

import io.okuri.Durations;
import java.io.OutputStream;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.logging.LogManager;
import java.util.logging.Logger;
import java.util.logging.SimpleFormatter;
import java.util.logging.StreamHandler;

/** What {@code scripts/soak} runs, with an empty directory and then the user's arguments. */
public final class Soak {
  private static final String USAGE =
      "usage: scripts/soak [DURATION]\nDURATION reads like 40s, 10m or 2h. The default is 10m.";

  private Soak() {}

  /** Exits with 0 if it passed, with 1 if not, and with 2 for bad arguments. */
  public static void main(String[] args) {
    int status = 1;
    try {
      status = run(List.of(args));
    } catch (Throwable e) {
      System.out.println("The soak broke off:");
      e.printStackTrace(System.out);
    }
    // A node that has failed may have threads that never end.
    System.exit(status);
  }

  private static int run(List<String> args) throws InterruptedException {
    if (args.isEmpty()
        || !String.join(" ", args.subList(1, args.size())).matches("([0-9]{1,6}[smhd]?)?")) {
      System.err.println(USAGE);
      return 2;
    }
    Duration length = Durations.parse(args.size() > 1 ? args.get(1) : "10m");
    // The log is formatted, since that calls the application's exceptions, and then thrown away.
    LogManager.getLogManager().reset();
    Logger.getLogger("")
        .addHandler(new StreamHandler(OutputStream.nullOutputStream(), new SimpleFormatter()));

    List<String> violations = new SoakRun(Path.of(args.get(0)), length, System.out).run();
    if (violations.isEmpty()) {
      System.out.println("The soak passed.");
      return 0;
    }
    ResourceUsage.histogram().lines().limit(17).forEach(System.out::println);
    System.out.println("The soak failed:");
    violations.forEach(line -> System.out.println("  " + line));
    return 1;
  }
}
