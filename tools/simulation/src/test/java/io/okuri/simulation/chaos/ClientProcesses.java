package io.okuri.simulation.chaos;

import static java.time.Duration.ofMinutes;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.fail;

import io.okuri.simulation.check.Event;
import io.okuri.simulation.check.Reply;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** The {@link ClientProcess}s of a run, living and dead. */
final class ClientProcesses implements AutoCloseable {
  private static final Duration PATIENCE = ofMinutes(10);

  private record Member(Process process, Path historyFile, Path log) {}

  private final String url;
  private final Map<String, String> environment;
  private final Path directory;
  private final long origin;
  private final List<Member> members = new ArrayList<>();

  ClientProcesses(String url, Map<String, String> environment, Path directory, long origin) {
    this.url = url;
    this.environment = environment;
    this.directory = directory;
    this.origin = origin;
  }

  void launch() throws IOException {
    int number = members.size() + 1;
    Path historyFile = Files.createFile(directory.resolve(number + ".history"));
    Path log = directory.resolve(number + ".log");
    ProcessBuilder builder =
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:TieredStopAtLevel=1",
                "-XX:+UseSerialGC",
                "-Xmx256m",
                "-cp",
                System.getProperty("java.class.path"),
                ClientProcess.class.getName(),
                url,
                historyFile.toString(),
                Integer.toString(number),
                Long.toString(origin))
            .redirectErrorStream(true)
            .redirectOutput(log.toFile());
    builder.environment().clear();
    builder.environment().putAll(environment);
    builder.environment().put("AWS_EC2_METADATA_DISABLED", "true");
    members.add(new Member(builder.start(), historyFile, log));
  }

  /** Oldest first. */
  List<Process> living() {
    return members.stream().map(Member::process).filter(Process::isAlive).toList();
  }

  static void signal(Process process, String name) throws IOException, InterruptedException {
    assertThat(
            new ProcessBuilder("/bin/sh", "-c", "kill -s \"$0\" \"$1\"", name, "" + process.pid())
                .start()
                .waitFor())
        .isZero();
  }

  /** Waits until each of some processes has had so many more sends and acks succeed. */
  void awaitProgress(List<Process> processes, int amount) throws IOException, InterruptedException {
    long since = System.nanoTime() - origin;
    for (Member member : members) {
      while (processes.contains(member.process()) && progress(member, since) < amount) {
        if (!member.process().isAlive()
            || System.nanoTime() - origin - since > PATIENCE.toNanos()) {
          fail("a process got nowhere: %s", Files.readString(member.log()));
        }
        Thread.sleep(250);
      }
    }
  }

  List<Event> events() throws IOException {
    List<Event> events = new ArrayList<>();
    for (Member member : members) {
      events.addAll(HistoryFile.read(member.historyFile()));
    }
    return events;
  }

  @Override
  public void close() {
    members.forEach(member -> member.process().destroyForcibly().onExit().join());
  }

  private static long progress(Member member, long since) throws IOException {
    return HistoryFile.read(member.historyFile()).stream()
        .filter(event -> event.at() > since)
        .filter(
            e ->
                e instanceof Event.Ended ended
                    && (ended.reply() instanceof Reply.Sent
                        || ended.reply() instanceof Reply.Settled))
        .count();
  }
}
