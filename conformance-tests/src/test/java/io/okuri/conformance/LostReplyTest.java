package io.okuri.conformance;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.okuri.StoreException;
import io.okuri.spi.KeyPage;
import io.okuri.spi.WriteResult;
import java.io.IOException;
import java.net.URI;
import java.util.function.Function;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** What rule 27 lets pass, and what a run says when it could not use its proxy. */
@Timeout(300)
final class LostReplyTest {
  private final SoundStore store = new SoundStore();
  private final EchoServer server = new EchoServer();

  LostReplyTest() throws IOException {}

  @AfterEach
  void close() throws IOException {
    server.close();
  }

  @Test
  void anUnknownOutcomeKeepsTheRuleAndTheCertificateSaysSo() {
    Report report =
        through(proxy -> new RemoteStore(store, proxy, (write, e) -> new WriteResult.Unknown(e)))
            .run(verdict -> {});

    assertThat(report.isCertificate()).isTrue();
    assertThat(report.verdicts()).map(verdict -> verdict.rule().number()).endsWith(24, 27);
    assertThat(report.caveats()).noneMatch(caveat -> caveat.contains("rule 27"));
    assertThat(report.caveats()).anyMatch(caveat -> caveat.contains("misreported after a timeout"));
  }

  @Test
  void aWriteThatIsSentAgainIsOnlyANote() {
    Verdict verdict =
        rule27(proxy -> new RemoteStore(store, proxy, (write, e) -> store.write(write)));

    assertThat(verdict.passed()).isTrue();
    assertThat(verdict.notes()).singleElement().asString().contains("reported as refused");
  }

  @Test
  void aLostReplyThatIsTakenForARefusalGetsTheSameNote() {
    Verdict verdict =
        rule27(proxy -> new RemoteStore(store, proxy, (write, e) -> SoundStore.REFUSED));

    assertThat(verdict.passed()).isTrue();
    assertThat(verdict.notes()).singleElement().asString().contains("reported as refused");
  }

  @Test
  void anHttpClientThatThrowsForAServerErrorAfterTheLandingFails() throws IOException {
    try (EchoServer http = new EchoServer("HTTP/1.1 200 OK\r\n\r\n")) {
      Report report =
          Certifier.of(() -> store)
              .withProxiedClient(http.endpoint(), this::throwsFor502)
              .onlyRule(27)
              .run(verdict -> {});

      assertThat(report.verdicts().get(24).toString())
          .contains("FAILED", "a server error (502)", "an exception, though the key has");
    }
  }

  @Test
  void aClientThatGoesRoundTheProxyProvesNothing() {
    assertThat(rule27(proxy -> store).toString()).contains("NOT RUN", "no reply to it was lost");
  }

  @Test
  void aServerThatCannotBeProxiedIsStillCertifiedWithACaveat() {
    SoundStore misnamed =
        new SoundStore() {
          @Override
          public KeyPage list(String prefix, String pageToken) {
            throw new StoreException(StoreException.Kind.REJECTED, "unknown virtual host");
          }
        };

    Report report = through(proxy -> misnamed).run(verdict -> {});

    assertThat(report.isCertificate()).isTrue();
    assertThat(report.caveats())
        .anyMatch(caveat -> caveat.endsWith("unknown virtual host"))
        .anyMatch(caveat -> caveat.startsWith("Not checked") && caveat.contains("rule 27"));
  }

  @Test
  void anEndpointNeedsAPort() {
    assertThatIllegalArgumentException()
        .isThrownBy(
            () -> Certifier.of(() -> store).withProxiedClient(URI.create("pg://db"), any -> store))
        .withMessageContaining("scheme://host:port");
  }

  private SoundStore throwsFor502(URI proxy) {
    return new SoundStore() {
      @Override
      WriteResult write(ConditionalWrite write) {
        WriteResult result = store.write(write);
        String reply = EchoServer.replyOf(proxy);
        StoreException failure = new StoreException(StoreException.Kind.UNAVAILABLE, "no success");
        if (reply.startsWith("HTTP/1.1 502")) {
          throw failure;
        }
        return reply.isEmpty() ? new WriteResult.Unknown(failure) : result;
      }

      @Override
      public KeyPage list(String prefix, String pageToken) {
        return store.at(proxy).list(prefix, pageToken);
      }
    };
  }

  private Verdict rule27(Function<URI, SoundStore> client) {
    return through(client).onlyRule(27).run(verdict -> {}).verdicts().get(24);
  }

  private Certifier through(Function<URI, SoundStore> client) {
    return Certifier.of(() -> store).withProxiedClient(server.endpoint(), client);
  }
}
