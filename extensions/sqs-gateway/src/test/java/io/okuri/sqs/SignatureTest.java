package io.okuri.sqs;

import static io.okuri.sqs.SqsClients.assertRefused;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.okuri.fixtures.net.PrivateCertificate;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.CertificateFactory;
import java.time.Clock;
import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Set;
import javax.net.ssl.TrustManagerFactory;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import software.amazon.awssdk.auth.credentials.AwsBasicCredentials;
import software.amazon.awssdk.http.ContentStreamProvider;
import software.amazon.awssdk.http.SdkHttpMethod;
import software.amazon.awssdk.http.SdkHttpRequest;
import software.amazon.awssdk.http.apache5.Apache5HttpClient;
import software.amazon.awssdk.http.auth.aws.signer.AwsV4HttpSigner;
import software.amazon.awssdk.services.sqs.SqsClient;

/** Every signature here is made by the SDK's own signer. */
class SignatureTest extends BothProtocolsTestBase {
  private static final String SEND = "{\"QueueUrl\":\"jobs\",\"MessageBody\":\"signed\"}";

  private String url;

  @Override
  SqsGateway.Builder configure(SqsGateway.Builder builder) {
    return builder.keys(
        "# rotating\nOLD:the-previous-secret, " + SqsClients.KEY_ID + ":" + SqsClients.SECRET);
  }

  @BeforeEach
  void createQueue() {
    url = create("jobs");
  }

  @Test
  void eachKeyIsServed() throws IOException {
    sendAs("OLD", "the-previous-secret");
    assertThat(post("SendMessage", SEND, signed(gateway.uri(), Duration.ofMinutes(-14))).status())
        .isEqualTo(200);

    assertThat(receiveBodies(url)).containsExactly("x", "signed");
    assertThat(RawConnection.get(gateway.uri(), "/ready").status()).isEqualTo(200);
  }

  @Test
  void aMissingOrWrongSignatureChangesNothing() throws IOException {
    assertThat(RawConnection.post(gateway.uri(), "SendMessage", SEND).code())
        .isEqualTo("MissingAuthenticationToken");
    assertThat(
            RawConnection.post(gateway.uri(), "SendMessage", SEND, "Authorization: Bearer x")
                .code())
        .isEqualTo("IncompleteSignature");
    assertRefused("InvalidClientTokenId", () -> sendAs("STRANGER", SqsClients.SECRET));
    assertRefused("SignatureDoesNotMatch", () -> sendAs("OLD", SqsClients.SECRET));

    assertThat(receive(url)).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(ints = {-16, 25})
  void aSignatureFromAnotherTimeChangesNothing(int minutes) throws IOException {
    assertThat(post("SendMessage", SEND, signed(gateway.uri(), Duration.ofMinutes(minutes))).code())
        .isEqualTo("RequestExpired");

    assertThat(receive(url)).isEmpty();
  }

  @Test
  void anAlteredRequestChangesNothing() throws IOException {
    Map<String, String> headers = signed(gateway.uri(), Duration.ZERO);
    assertThat(post("SendMessage", SEND.replace("signed", "forged"), headers).code())
        .isEqualTo("SignatureDoesNotMatch");
    assertThat(post("DeleteQueue", SEND, headers).code()).isEqualTo("SignatureDoesNotMatch");
    assertThat(
            post("SendMessage", SEND, signed(URI.create("http://other.test"), Duration.ZERO))
                .code())
        .isEqualTo("SignatureDoesNotMatch");
    headers.computeIfPresent("Authorization", (name, value) -> value.replace(";x-amz-target", ""));
    assertThat(post("DeleteQueue", SEND, headers).code()).isEqualTo("IncompleteSignature");

    assertThat(receive(url)).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(strings = {"https://queues.test/my%20sqs", "https://queues.test/my%20sqs/"})
  void aSignatureForThePublicUrlSurvivesAProxyThatRewritesHostAndPath(URI publicUrl)
      throws IOException {
    gateway = start(b -> configure(b).publicUrl(publicUrl));

    assertThat(post("SendMessage", SEND, signed(publicUrl, Duration.ZERO)).status()).isEqualTo(200);
  }

  @Test
  void tlsComesFromAKeystore(@TempDir Path directory) throws Exception {
    Path ca = PrivateCertificate.createIn(directory).caFile();
    Path keystore = directory.resolve("server.p12");
    assertThatThrownBy(() -> SqsGateway.builder().tls(keystore, "mistaken".toCharArray()))
        .hasMessageContaining("password")
        .hasMessageNotContaining("mistaken");
    URI secure = start(b -> configure(b).tls(keystore, "throwaway".toCharArray())).uri();
    TrustManagerFactory trust = trusting(ca);
    SqsClient client =
        closing(
            SqsClients.configure(SqsClient.builder(), secure)
                .httpClientBuilder(
                    Apache5HttpClient.builder().tlsTrustManagersProvider(trust::getTrustManagers))
                .build());

    assertThat(client.listQueues().queueUrls())
        .singleElement()
        .asString()
        .startsWith("https://127.0.0.1:");
    assertThat(client.receiveMessage(r -> r.queueUrl(url).waitTimeSeconds(2)).messages()).isEmpty();
    send(url, "private");
    assertThat(client.receiveMessage(r -> r.queueUrl(url)).messages()).hasSize(1);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "",
        "# hunter2",
        "hunter2",
        "ID:hunter2",
        "A:hunter2hunter2hunter2 A:hunter2hunter2hunter2"
      })
  void badKeysAreRefusedWithoutBeingQuoted(String text) {
    assertThatThrownBy(() -> SqsGateway.builder().keys(text))
        .isInstanceOf(IllegalArgumentException.class)
        .hasMessageNotContaining("hunter2");
  }

  private void sendAs(String id, String secret) {
    try (SqsClient client = SqsClients.to(gateway.uri(), protocol, id, secret)) {
      client.sendMessage(r -> r.queueUrl(url).messageBody("x"));
    }
  }

  private RawConnection.Answer post(String action, String body, Map<String, String> headers)
      throws IOException {
    return RawConnection.post(
        gateway.uri(),
        action,
        body,
        headers.entrySet().stream()
            .map(h -> h.getKey() + ": " + h.getValue())
            .toArray(String[]::new));
  }

  /**
   * The headers that sign {@link #SEND}, but for those that {@link RawConnection} adds. Sends
   * nothing.
   */
  private static Map<String, String> signed(URI endpoint, Duration skew) {
    SdkHttpRequest request =
        SdkHttpRequest.builder()
            .method(SdkHttpMethod.POST)
            .uri(endpoint)
            .putHeader("X-Amz-Target", "AmazonSQS.SendMessage")
            .putHeader("Content-Type", "text/plain;  charset=utf-8")
            .build();
    Map<String, String> headers = new HashMap<>();
    AwsV4HttpSigner.create()
        .sign(
            r ->
                r.identity(AwsBasicCredentials.create(SqsClients.KEY_ID, SqsClients.SECRET))
                    .request(request)
                    .payload(ContentStreamProvider.fromUtf8String(SEND))
                    .putProperty(AwsV4HttpSigner.SERVICE_SIGNING_NAME, "sqs")
                    .putProperty(AwsV4HttpSigner.REGION_NAME, "eu-west-1")
                    .putProperty(
                        AwsV4HttpSigner.SIGNING_CLOCK, Clock.offset(Clock.systemUTC(), skew)))
        .request()
        .forEachHeader((name, values) -> headers.put(name, values.get(0)));
    headers.keySet().removeAll(Set.of("Host", "X-Amz-Target", "Content-Length"));
    return headers;
  }

  private static TrustManagerFactory trusting(Path ca)
      throws IOException, GeneralSecurityException {
    KeyStore roots = KeyStore.getInstance(KeyStore.getDefaultType());
    roots.load(null, null);
    try (InputStream pem = Files.newInputStream(ca)) {
      roots.setCertificateEntry(
          "ca", CertificateFactory.getInstance("X.509").generateCertificate(pem));
    }
    TrustManagerFactory trust =
        TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
    trust.init(roots);
    return trust;
  }
}
