package io.okuri.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

class PeersIT extends ProcessTestBase {
  private final HttpClient http = HttpClient.newHttpClient();

  @BeforeEach
  void createTheQueue() {
    InProcessCli.withJobs(directory);
  }

  @Test
  void aGatewayUsesACoordinatorAndOutlivesIt() throws Exception {
    Processes.Running coordinator = processes.startOkuri("coordinate", "--peers", "127.0.0.1:0");
    String address = firstLine(coordinator);
    awaitError(coordinator, "this node coordinates");
    processes.env().put("OKURI_PEERS", "connect");
    URI gateway = URI.create(firstLine(processes.startOkuri("serve", "--port", "0")));

    long sent = sendUntilCounted(gateway, "okuri_peer_forwards_total");
    assertThat(address).matches("127\\.0\\.0\\.1:[1-9]\\d*");
    assertThat(InProcessCli.in(directory).run("status", "jobs").out()).contains(address);
    InProcessCli.in(directory).run("list", "--peers", address).failed(1, "cannot listen", address);

    coordinator.terminate();
    assertThat(coordinator.result().exit()).isZero();
    sent += sendUntilCounted(gateway, "okuri_peer_fallbacks_total");
    assertThat(InProcessCli.in(directory).stat("ready")).isEqualTo(sent);
  }

  @Test
  void aGatewayCoordinatesForAnother() throws Exception {
    URI listening =
        URI.create(
            firstLine(processes.startOkuri("serve", "--port", "0", "--peers", "127.0.0.1:0")));
    Await.until(() -> metric(listening, "okuri_coordinator_changes_total") > 0);
    URI connecting =
        URI.create(firstLine(processes.startOkuri("serve", "--port", "0", "--peers", "connect")));

    long sent = sendUntilCounted(connecting, "okuri_peer_forwards_total");

    Await.until(() -> metric(listening, "okuri_commits_total") > 0);
    assertThat(InProcessCli.in(directory).stat("ready")).isEqualTo(sent);
  }

  @Test
  void aWorkersCommandIsNotToldToListen() throws Exception {
    InProcessCli.in(directory).sendNumbers(1);
    processes.env().put("OKURI_PEERS", "127.0.0.1:0");

    RunResult work =
        processes.okuri("work", "jobs", "--until-empty", "--", "printenv", "OKURI_PEERS");

    assertThat(work.ok().lines()).containsExactly("connect");
  }

  /** Sends until a counter has risen, and says how many messages that took. */
  private long sendUntilCounted(URI gateway, String counter) throws Exception {
    HttpRequest send =
        HttpRequest.newBuilder(gateway)
            .header("X-Amz-Target", "AmazonSQS.SendMessage")
            .POST(
                HttpRequest.BodyPublishers.ofString(
                    "{\"QueueUrl\":\"jobs\",\"MessageBody\":\"a\"}"))
            .build();
    long sent = 0;
    for (double before = metric(gateway, counter); metric(gateway, counter) <= before; sent++) {
      assertThat(http.send(send, HttpResponse.BodyHandlers.ofString()).statusCode()).isEqualTo(200);
    }
    return sent;
  }

  private double metric(URI gateway, String name) throws Exception {
    HttpRequest scrape = HttpRequest.newBuilder(gateway.resolve("/metrics")).build();
    return http.send(scrape, HttpResponse.BodyHandlers.ofString())
        .body()
        .lines()
        .filter(line -> line.startsWith(name + " "))
        .map(line -> Double.parseDouble(line.substring(name.length())))
        .findFirst()
        .orElseThrow();
  }

  private static String firstLine(Processes.Running running) throws Exception {
    Await.until(() -> !running.wholeLines().isEmpty() || !running.process().isAlive());
    assertThat(running.wholeLines()).as(Files.readString(running.err())).isNotEmpty();
    return running.wholeLines().get(0);
  }

  private static void awaitError(Processes.Running running, String text) throws Exception {
    Await.until(() -> Files.readString(running.err()).contains(text));
  }
}
