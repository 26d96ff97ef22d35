package io.okuri.simulation.chaos;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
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
import java.util.HashMap;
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
  private final ClientProcess.Mode mode;
  private final List<Member> members = new ArrayList<>();

  ClientProcesses(
      String url,
      Map<String, String> environment,
      Path directory,
      long origin,
      ClientProcess.Mode mode) {
    this.mode = mode;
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
                Long.toString(origin),
                mode.name())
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

  /** Waits until one of some processes commits for another of them, and gives the first. */
  Process awaitCoordinatorAmong(List<Process> processes) throws IOException, InterruptedException {
    List<Member> among = members.stream().filter(m -> processes.contains(m.process())).toList();
    Map<Member, Integer> earlier = new HashMap<>();
    for (Member member : among) {
      earlier.put(member, said(member, ClientProcess.FORWARDED).size());
    }
    for (long began = System.nanoTime(); System.nanoTime() - began < PATIENCE.toNanos(); ) {
      Thread.sleep(100);
      for (Member sender : among) {
        List<String> forwards = said(sender, ClientProcess.FORWARDED);
        for (Member other : among) {
          if (!other.equals(sender)
              && forwards.size() > earlier.get(sender)
              && said(other, ClientProcess.LISTENS).contains(forwards.get(forwards.size() - 1))) {
            return other.process();
          }
        }
      }
    }
    return fail("no process came to commit for another");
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

  /** The rest of each line of a process's output that has this start. */
  private static List<String> said(Member member, String start) throws IOException {
    return Files.readAllLines(member.log(), ISO_8859_1).stream()
        .filter(line -> line.startsWith(start))
        .map(line -> line.substring(start.length()))
        .toList();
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
