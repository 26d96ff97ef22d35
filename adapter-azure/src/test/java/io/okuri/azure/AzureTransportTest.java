package io.okuri.azure;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import com.azure.core.http.HttpHeaderName;
import com.azure.core.http.HttpMethod;
import com.azure.core.http.HttpRequest;
import com.azure.core.http.HttpResponse;
import com.azure.core.util.Context;
import io.okuri.fixtures.net.Fault;
import io.okuri.fixtures.net.FaultProxy;
import io.okuri.fixtures.net.Loopback;
import java.io.IOException;
import java.time.Duration;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Isolated;

/** The blocking calls with which Azure's credentials fetch a token. The store makes none. */
@Isolated("a port that it found unused must stay so")
final class AzureTransportTest {
  private final HttpTransport transport = HttpTransport.forTokens(Duration.ofMinutes(1));

  @AfterEach
  void close() {
    transport.close();
  }

  @Test
  void aFormIsPostedAndItsAnswerRead() throws IOException {
    try (FaultProxy server = FaultProxy.to(Loopback.unusedEndpoint())) {
      server.onNext("POST", new Fault.Answer(200, "{\"name\":\"é\"}"));
      HttpRequest request =
          new HttpRequest(HttpMethod.POST, server.endpoint() + "/token").setBody("grant_type=x");

      try (HttpResponse reply = transport.sendSync(request, Context.NONE)) {
        assertThat(reply.getStatusCode()).isEqualTo(200);
        assertThat(reply.getHeaderValue(HttpHeaderName.CONTENT_LENGTH)).isEqualTo("13");
        assertThat(reply.getBodyAsBinaryData()).hasToString("{\"name\":\"é\"}");
        assertThat(reply.getBodyAsString().block()).isEqualTo("{\"name\":\"é\"}");
      }
      assertThat(server.requests().get(0).headers()).containsEntry("content-length", "12");
    }
  }

  @Test
  void aHeaderThatCannotBeSentIsNamedButNotShown() throws IOException {
    HttpRequest request =
        new HttpRequest(HttpMethod.GET, Loopback.unusedEndpoint().toString())
            .setHeader(HttpHeaderName.AUTHORIZATION, "Bearer hunter\n2");

    assertThatIllegalArgumentException()
        .isThrownBy(() -> transport.sendSync(request, Context.NONE))
        .withMessage("HTTP cannot carry the header Authorization")
        .withNoCause();
  }
}
