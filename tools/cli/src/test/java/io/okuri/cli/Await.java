package io.okuri.cli;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.Callable;

/** Waits for what other processes do. The test's own timeout is the only limit. */
public final class Await {
  private Await() {}

  public static void until(Callable<Boolean> condition) throws Exception {
    while (!condition.call()) {
      Thread.sleep(20);
    }
  }

  /** Gives the whole lines of a file, once it has at least {@code count}. */
  static List<String> lines(Path file, int count) throws Exception {
    until(() -> wholeLines(file).size() >= count);
    return wholeLines(file);
  }

  static List<String> wholeLines(Path file) throws IOException {
    String text = Files.exists(file) ? Files.readString(file) : "";
    return text.substring(0, text.lastIndexOf('\n') + 1).lines().toList();
  }

  /** Waits for processes to end. A zombie, which has no command any more, has ended. */
  static void ended(List<String> pids) throws Exception {
    for (String pid : pids) {
      until(() -> ProcessHandle.of(Long.parseLong(pid)).flatMap(p -> p.info().command()).isEmpty());
    }
  }
}
