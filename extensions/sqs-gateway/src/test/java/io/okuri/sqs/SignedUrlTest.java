package io.okuri.sqs;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.URI;
import java.time.Clock;
import java.time.Duration;
import java.util.Optional;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import software.amazon.awssdk.auth.credentials.AwsBasicCredentials;
import software.amazon.awssdk.http.SdkHttpMethod;
import software.amazon.awssdk.http.SdkHttpRequest;
import software.amazon.awssdk.http.auth.aws.signer.AwsV4FamilyHttpSigner.AuthLocation;
import software.amazon.awssdk.http.auth.aws.signer.AwsV4HttpSigner;

/** Requests by GET, whose parameters the SDK's own signer signs. */
class SignedUrlTest extends GatewayTestBase {
  private static final String BODY = "a b+c*~/é&=";

  private String url;

  @Override
  SqsGateway.Builder configure(SqsGateway.Builder builder) {
    return builder.keys(SqsClients.KEY_ID + ":" + SqsClients.SECRET);
  }

  @BeforeEach
  void createQueue() {
    url = create("jobs");
  }

  @Test
  void theSignatureMayBeInAHeaderOrInTheUrl() throws IOException {
    SdkHttpRequest inHeader = signed(Duration.ZERO, Optional.empty());
    SdkHttpRequest presigned = signed(Duration.ofHours(1), Optional.of(Duration.ofHours(2)));

    assertThat(get(inHeader, pathOf(inHeader)).status()).isEqualTo(200);
    assertThat(get(presigned, pathOf(presigned)).status()).isEqualTo(200);
    assertThat(receiveBodies(url)).containsExactly(BODY, BODY);
  }

  @Test
  void aUrlThatIsAlteredOrHasExpiredChangesNothing() throws IOException {
    SdkHttpRequest presigned = signed(Duration.ZERO, Optional.of(Duration.ofMinutes(5)));
    for (SdkHttpRequest request :
        new SdkHttpRequest[] {presigned, signed(Duration.ZERO, Optional.empty())}) {
      String path = pathOf(request);
      for (String altered :
          new String[] {
            path.replace("SendMessage", "DeleteQueue"),
            path + "&DelaySeconds=1",
            path.replace("/jobs", "/other")
          }) {
        assertThat(get(request, altered).code()).isEqualTo("SignatureDoesNotMatch");
      }
    }
    SdkHttpRequest expired = signed(Duration.ofMinutes(6), Optional.of(Duration.ofMinutes(5)));

    assertThat(get(expired, pathOf(expired)).code()).isEqualTo("RequestExpired");
    assertThat(
            RawConnection.get(
                    gateway.uri(), pathOf(presigned), "X-Amz-Target: AmazonSQS.DeleteQueue")
                .code())
        .isEqualTo("IncompleteSignature");
    assertThat(RawConnection.get(gateway.uri(), "/0/jobs?Action=DeleteQueue").code())
        .isEqualTo("MissingAuthenticationToken");
    assertThat(receive(url)).isEmpty();
  }

  private RawConnection.Answer get(SdkHttpRequest request, String path) throws IOException {
    return RawConnection.get(
        gateway.uri(),
        path,
        request.headers().entrySet().stream()
            .map(h -> h.getKey() + ": " + h.getValue().get(0))
            .toArray(String[]::new));
  }

  private static String pathOf(SdkHttpRequest request) {
    return request.getUri().getRawPath() + "?" + request.getUri().getRawQuery();
  }

  /** With a {@code life}, it is presigned. */
  private SdkHttpRequest signed(Duration ago, Optional<Duration> life) {
    SdkHttpRequest request =
        SdkHttpRequest.builder()
            .method(SdkHttpMethod.GET)
            .uri(URI.create(url))
            .putRawQueryParameter("MessageBody", BODY)
            .putRawQueryParameter("Action", "SendMessage")
            .build();
    return AwsV4HttpSigner.create()
        .sign(
            r -> {
              r.identity(AwsBasicCredentials.create(SqsClients.KEY_ID, SqsClients.SECRET))
                  .request(request)
                  .putProperty(AwsV4HttpSigner.SERVICE_SIGNING_NAME, "sqs")
                  .putProperty(AwsV4HttpSigner.REGION_NAME, "eu-west-1")
                  .putProperty(
                      AwsV4HttpSigner.SIGNING_CLOCK,
                      Clock.offset(Clock.systemUTC(), ago.negated()));
              life.ifPresent(
                  time ->
                      r.putProperty(AwsV4HttpSigner.AUTH_LOCATION, AuthLocation.QUERY_STRING)
                          .putProperty(AwsV4HttpSigner.EXPIRATION_DURATION, time));
            })
        .request();
  }
}
