package io.okuri.spring;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.net.CookieManager;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.Base64;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;

/** The console in a web application that has Spring Security's defaults. */
@ExtendWith(OutputCaptureExtension.class)
class MountedConsoleTest extends Applications {
  private final HttpClient http =
      HttpClient.newBuilder().cookieHandler(new CookieManager()).build();
  private URI root;
  private String login = "ada:secret";

  @BeforeEach
  void serveTheWeb() {
    properties.addAll(
        List.of(
            "spring.main.web-application-type=servlet",
            "server.address=127.0.0.1",
            "server.port=0",
            "server.servlet.context-path=/shop",
            "spring.security.user.name=ada",
            "spring.security.user.password=secret",
            "logging.level.io.okuri.console=info",
            "okuri.queues.q.keep=1h"));
  }

  @Test
  void itIsOffByDefaultAndThenReadOnly() throws Exception {
    serve();
    assertThat(call("okuri/", null).statusCode()).isEqualTo(404);

    serve("okuri.console.enabled=true");
    assertThat(call("okuri", null).body()).contains("Read-only", "href=\"/shop/okuri/queues/q\"");
  }

  @Test
  void aChangeNeedsTheApplicationsLoginAndTokenAndIsLoggedWithItsUser(CapturedOutput log)
      throws Exception {
    serve(
        "okuri.console.enabled=true", "okuri.console.path=/ops/", "okuri.console.read-only=false");
    login = "ada:wrong";
    assertThat(call("ops/queues/q", null).statusCode()).isEqualTo(401);
    login = "ada:secret";
    Matcher token =
        Pattern.compile("name=\"_csrf\" value=\"(.*?)\"")
            .matcher(call("ops/queues/q", null).body());
    assertThat(token.find()).isTrue();

    call("ops/queues/q/pause", "");
    assertThat(okuri.queue("q").stats().paused()).isFalse();
    assertThat(call("ops/queues/q/pause", "_csrf=" + token.group(1)).statusCode()).isEqualTo(303);

    assertThat(okuri.queue("q").stats().paused()).isTrue();
    assertThat(log).contains("ada at 127.0.0.1 asks for pause in the queue q");
  }

  private void serve(Object... more) {
    String port = start(more).getEnvironment().getProperty("local.server.port");
    root = URI.create("http://127.0.0.1:" + port + "/shop/");
  }

  private HttpResponse<String> call(String path, String form) throws Exception {
    HttpRequest.Builder request =
        HttpRequest.newBuilder(root.resolve(path))
            .header(
                "Authorization",
                "Basic " + Base64.getEncoder().encodeToString(login.getBytes(UTF_8)))
            .header("Content-Type", "application/x-www-form-urlencoded");
    return http.send(
        (form == null ? request : request.POST(HttpRequest.BodyPublishers.ofString(form))).build(),
        HttpResponse.BodyHandlers.ofString());
  }
}
