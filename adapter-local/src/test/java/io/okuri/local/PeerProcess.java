package io.okuri.local;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedReader;
import java.io.IOException;
import java.lang.ProcessBuilder.Redirect;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;

/** Another process on the same store. It reports by lines, and ends if its parent goes away. */
final class PeerProcess implements AutoCloseable {
  enum Role {
    /** Adds to the {@link CasCounter} until it is told to stop, printing a line for each. */
    COUNT,
    /** Takes the store's lock and stalls. */
    STALL_IN_LOCK,
    /** Writes a draft and stalls before the rename. */
    STALL_BEFORE_RENAME
  }

  private final Process process;
  private final BufferedReader output;

  PeerProcess(Role role, Path root) throws IOException {
    process =
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-Xmx64m",
                "-XX:TieredStopAtLevel=1",
                "-XX:-UsePerfData",
                "-cp",
                System.getProperty("java.class.path"),
                PeerProcess.class.getName(),
                role.name(),
                root.toString())
            .redirectError(Redirect.INHERIT)
            .start();
    output = process.inputReader(UTF_8);
  }

  /** Waits for the next report. */
  void await() throws IOException {
    if (output.readLine() == null) {
      throw new AssertionError("the peer has died");
    }
  }

  /** Lets the peer finish, and returns how many reports were still unread. */
  long finish() throws IOException {
    process.getOutputStream().write('\n');
    process.getOutputStream().flush();
    long reports = output.lines().count();
    if (process.onExit().join().exitValue() != 0) {
      throw new AssertionError("the peer has failed");
    }
    return reports;
  }

  /** Sends SIGKILL, and returns how many reports were still unread. */
  long kill() {
    process.toHandle().destroyForcibly();
    process.onExit().join();
    return output.lines().count();
  }

  @Override
  public void close() {
    process.destroyForcibly().onExit().join();
  }

  public static void main(String[] args) throws IOException {
    Path root = Path.of(args[1]);
    StoreLock lock = new StoreLock(root, Duration.ofMinutes(1));
    switch (Role.valueOf(args[0])) {
      case COUNT -> {
        DirectoryStore store =
            new DirectoryStore(root, InstantSource.system(), Duration.ofMinutes(1));
        while (System.in.available() == 0 && !System.out.checkError()) {
          CasCounter.add(store, 1);
          System.out.println("added");
        }
      }
      case STALL_IN_LOCK -> lock.holding(timestamps -> stall());
      case STALL_BEFORE_RENAME -> {
        try (StagedFile staged =
            lock.holding(timestamps -> StagedFile.begin(root.resolve(".drafts")))) {
          staged.fill("slow".getBytes(UTF_8));
          // A second write by this process must not cost the first its lock.
          CasCounter.add(DirectoryStore.open(root), 1);
          stall();
          lock.holding(
              timestamps -> staged.publish(root.resolve("slow"), timestamps, Instant.now()));
        }
      }
    }
  }

  private static int stall() throws IOException {
    System.out.println("stalled");
    return System.in.read();
  }
}
