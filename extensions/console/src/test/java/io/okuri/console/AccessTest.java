package io.okuri.console;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.okuri.Message;
import io.okuri.MessageQueue;
import io.okuri.ReceiveOptions;
import io.okuri.Schedule;
import io.okuri.fixtures.net.PrivateCertificate;
import java.net.Socket;
import java.net.http.HttpClient;
import java.nio.file.Path;
import java.util.Base64;
import java.util.List;
import java.util.UUID;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManager;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** Who may see and change what. */
class AccessTest extends ConsoleTestBase {
  private static final String PASSWORD = "sixteen:characters";

  private final MessageQueue jobs = application.openOrCreate("jobs", KEEP);

  @ParameterizedTest
  @EnumSource
  void readOnlyRefusesEveryChangeAndOffersNone(Mount mount) throws Exception {
    kill(jobs, List.of(Message.of("dead")), job -> "why");
    UUID id = jobs.send(Message.of("job")).id();
    jobs.schedules().put("s", Schedule.cron("@yearly"), Message.of(""));
    serve(mount, ConsoleOptions.defaults());
    long commits = jobs.stats().commits();

    for (String action :
        List.of(
            "pause",
            "resume",
            "purge",
            "send",
            "cancel",
            "retry",
            "redrive",
            "redrive-one",
            "discard",
            "pause-schedule",
            "resume-schedule",
            "run-schedule")) {
      assertThat(post("queues/jobs/" + action, "group=all&schedule=s&id=" + id).statusCode())
          .as(action)
          .isEqualTo(403);
    }
    for (String page : List.of("", "/messages/" + id, "/dead-letters", "/schedules")) {
      assertThat(get("queues/jobs" + page).body())
          .contains("Read-only")
          .doesNotContain("method=\"post\"");
    }
    assertThat(jobs.stats().commits()).isEqualTo(commits);
  }

  @ParameterizedTest
  @CsvSource({
    "Sec-Fetch-Site, cross-site",
    "Sec-Fetch-Site, same-site",
    "Origin, http://127.0.0.1:1",
    "Origin, null"
  })
  void aRequestFromAnotherSiteIsRefusedButALinkIsFollowed(String header, String value)
      throws Exception {
    serve(Mount.UNDER_A_PATH, WRITABLE);

    assertThat(
            post("queues/jobs/pause", "", header, value, "Sec-Fetch-Mode", "navigate").statusCode())
        .isEqualTo(403);
    assertThat(get("queues/jobs", header, value).statusCode()).isEqualTo(403);
    assertThat(get("queues/jobs/pause", header, value, "Sec-Fetch-Mode", "navigate").statusCode())
        .isEqualTo(404);
    assertThat(jobs.stats().paused()).isFalse();
    assertThat(get("", header, value, "Sec-Fetch-Mode", "navigate").statusCode()).isEqualTo(200);
    assertThat(
            post("queues/jobs/pause", "", "Origin", "http://" + root.getAuthority()).statusCode())
        .isEqualTo(303);
  }

  @Test
  void withNoPasswordItServesOnlyThisHost() throws Exception {
    assertThatThrownBy(() -> serve(ConsoleServer.builder().host("0.0.0.0")))
        .hasMessageContaining("needs a password");
    serve(ConsoleServer.builder());

    try (Socket socket = new Socket(root.getHost(), root.getPort())) {
      socket
          .getOutputStream()
          .write("GET / HTTP/1.0\r\nHost: other.example\r\n\r\n".getBytes(UTF_8));
      assertThat(new String(socket.getInputStream().readAllBytes(), UTF_8))
          .contains(" 403 ")
          .doesNotContain("jobs");
    }
  }

  @Test
  void aPasswordIsAskedForOverTls(@TempDir Path directory) throws Exception {
    SSLContext tls = SSLContext.getInstance("TLS");
    tls.init(null, new TrustManager[] {PrivateCertificate.createIn(directory).trust()}, null);
    http = HttpClient.newBuilder().sslContext(tls).build();
    Path keystore = directory.resolve("server.p12");
    assertThatThrownBy(() -> ConsoleServer.builder().password("short")).hasMessageContaining("16");
    assertThatThrownBy(() -> serve(ConsoleServer.builder().tls(keystore, "wrong".toCharArray())))
        .hasMessageContaining("keystore");

    serve(ConsoleServer.builder().password(PASSWORD).tls(keystore, "throwaway".toCharArray()));

    assertThat(root).hasScheme("https");
    assertThat(get("").statusCode()).isEqualTo(401);
    for (String wrong :
        List.of(
            basic("ada:" + PASSWORD + "x"),
            basic(PASSWORD),
            "Basic !",
            "Basic " + "A".repeat(7000))) {
      assertThat(get("", "Authorization", wrong).statusCode()).isEqualTo(401);
    }
    assertThat(get("", "Authorization", basic("ada:" + PASSWORD)).body()).contains("jobs");
  }

  @Test
  void hiddenBodiesAreOnNoPage() throws Exception {
    kill(jobs, List.of(Message.of("SECRET")), job -> "cannot parse SECRET");
    UUID dead = application.queue("jobs-dlq").peek().findFirst().orElseThrow().id();
    UUID done = jobs.send(Message.of("SECRET")).id();
    jobs.ackWithResult(
        jobs.receive(ReceiveOptions.upTo(1)).get(0).receipt(), "SECRET".getBytes(UTF_8));
    UUID ready = jobs.send(Message.of("SECRET")).id();
    jobs.schedules().put("s", Schedule.cron("@yearly"), Message.of("SECRET"));
    List<String> pages =
        List.of(
            "jobs/messages",
            "jobs/messages/" + ready,
            "jobs/messages/" + ready + "/body",
            "jobs/messages/" + done,
            "jobs/messages/" + done + "/result",
            "jobs/messages/" + dead,
            "jobs/dead-letters",
            "jobs/schedules",
            "jobs-dlq/messages",
            "jobs-dlq/messages/" + dead);

    for (boolean hidden : List.of(false, true)) {
      serve(Mount.STANDALONE, WRITABLE.withHideBodies(hidden));
      for (String page : pages) {
        assertThat(get("queues/" + page).body().contains("SECRET")).as(page).isEqualTo(!hidden);
      }
    }
  }

  @ParameterizedTest
  @CsvSource({
    "queues/a%20b, 400",
    "queues/missing, 404",
    "queues/jobs/messages/nonsense, 400",
    "queues/jobs/messages?state=lost, 400",
    "queues/jobs/messages?attribute=novalue, 400",
    "queues/jobs/messages?page=nonsense, 400",
    "queues/jobs/cancel, 400",
    "?page=x, 400",
    "tasks/1, 404",
    "assets/pom.xml, 404"
  })
  void aBadAddressGetsAPageThatSaysSo(String address, int status) throws Exception {
    serve(Mount.STANDALONE, WRITABLE);

    var response = get(address);

    assertThat(response.statusCode()).isEqualTo(status);
    assertThat(response.body()).contains("All queues");
    assertThat(response.headers().firstValue("Content-Security-Policy").orElseThrow())
        .startsWith("default-src 'none'");
  }

  private static String basic(String login) {
    return "Basic " + Base64.getEncoder().encodeToString(login.getBytes(UTF_8));
  }
}
