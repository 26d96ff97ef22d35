package io.okuri.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.okuri.fixtures.net.PrivateCertificate;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import org.junit.jupiter.api.Test;

class ServeIT extends ProcessTestBase {
  private static final String KEY = "APP:a-made-up-secret-key";

  @Test
  void itServesTheStoreUntilSigterm() throws Exception {
    processes.okuri("create", "jobs").ok();
    Processes.Running serve =
        processes.startOkuri("serve", "--port", "0", "--encrypted-store", "--enforce-retention");

    assertThat(send(urlOf(serve)).statusCode()).isEqualTo(200);
    post(
        urlOf(serve),
        "Action=CreateQueue&QueueName=brief&Attribute.Name=SqsManagedSseEnabled&Attribute.Value=true");
    assertThat(processes.okuri("inspect", "brief").ok().out()).contains("AppliedRetention");
    serve.terminate();
    serve.succeeded();
    assertThat(processes.okuri("receive", "jobs").ok().field("body"))
        .containsExactly("through SQS");
  }

  @Test
  void withKeysItRefusesAnUnsignedRequest() throws Exception {
    Files.writeString(directory.resolve("keys.txt"), KEY + "\n");

    assertThat(
            send(urlOf(processes.startOkuri("serve", "--port", "0", "--keys", "keys.txt"))).body())
        .contains("MissingAuthenticationToken");
  }

  @Test
  void withAKeystoreItServesHttps() throws Exception {
    PrivateCertificate.createIn(directory);
    processes.env().put("OKURI_KEYSTORE_PASSWORD", "throwaway");

    assertThat(urlOf(processes.startOkuri("serve", "--port", "0", "--keystore", "server.p12")))
        .hasScheme("https");
  }

  @Test
  void anEmptyVariableDoesNotTurnTheKeysOff() throws Exception {
    processes.env().put("OKURI_SQS_KEYS", "");

    processes.okuri("serve", "--port", "0").failed(2, "no access key");
  }

  @Test
  void theConsoleChangesTheStoreAndLogsWhoAsked() throws Exception {
    processes.okuri("create", "jobs").ok();
    Processes.Running console = processes.startOkuri("console", "--port", "0");

    assertThat(pause(urlOf(console), "jobs")).isEqualTo(303);

    console.terminate();
    assertThat(console.result().err())
        .contains("anonymous at 127.0.0.1 asks for pause in the queue jobs");
    assertThat(processes.okuri("stats", "jobs", "--json").ok().field("paused"))
        .containsExactly("true");
    processes.okuri("console", "--host", "0.0.0.0").failed(2, "needs a password");
  }

  @Test
  void theConsolesDemoHasQueuesOfItsOwn() throws Exception {
    URI demo = urlOf(processes.startOkuri("console", "--port", "0", "--demo", "--read-only"));

    assertThat(pause(demo, "emails")).isEqualTo(403);
    assertThat(
            HttpClient.newHttpClient()
                .send(HttpRequest.newBuilder(demo).build(), HttpResponse.BodyHandlers.ofString())
                .body())
        .contains("5 queues", "Paused");
  }

  @Test
  void aWatchPrintsRatesUntilSigterm() throws Exception {
    processes.okuri("create", "jobs").ok();
    Processes.Running watch = processes.startOkuri("stats", "--all", "--json", "--watch", "100ms");
    Await.until(() -> !watch.wholeLines().isEmpty());

    processes.okuri("send", "jobs", "a").ok();
    Await.until(
        () ->
            watch.wholeLines().stream()
                .anyMatch(
                    line ->
                        line.matches(
                            ".*\"inPerSecond\":(?!0.0,|null).*\"commitsPerSecond\":(?!0.0,).*")));
    watch.terminate();
    watch.succeeded();
  }

  private static int pause(URI console, String queue) throws Exception {
    HttpRequest request =
        HttpRequest.newBuilder(console.resolve("queues/" + queue + "/pause"))
            .POST(HttpRequest.BodyPublishers.noBody())
            .build();
    return HttpClient.newHttpClient()
        .send(request, HttpResponse.BodyHandlers.discarding())
        .statusCode();
  }

  private static URI urlOf(Processes.Running serve) throws Exception {
    Await.until(() -> !serve.wholeLines().isEmpty() || !serve.process().isAlive());
    assertThat(serve.err()).isEmptyFile();
    return URI.create(serve.wholeLines().get(0));
  }

  private static HttpResponse<String> send(URI gateway) throws Exception {
    return post(gateway, "Action=SendMessage&QueueUrl=jobs&MessageBody=through+SQS");
  }

  private static HttpResponse<String> post(URI gateway, String form) throws Exception {
    HttpRequest request =
        HttpRequest.newBuilder(gateway).POST(HttpRequest.BodyPublishers.ofString(form)).build();
    return HttpClient.newHttpClient().send(request, HttpResponse.BodyHandlers.ofString());
  }
}
