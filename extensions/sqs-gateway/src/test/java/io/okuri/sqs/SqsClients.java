package io.okuri.sqs;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.okuri.sqs.protocol.Protocol;
import java.net.URI;
import java.util.List;
import java.util.stream.IntStream;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import software.amazon.awssdk.auth.credentials.AwsBasicCredentials;
import software.amazon.awssdk.auth.credentials.StaticCredentialsProvider;
import software.amazon.awssdk.awscore.client.builder.AwsClientBuilder;
import software.amazon.awssdk.awscore.retry.AwsRetryStrategy;
import software.amazon.awssdk.profiles.ProfileFile;
import software.amazon.awssdk.regions.Region;
import software.amazon.awssdk.services.sqs.SqsClient;
import software.amazon.awssdk.services.sqs.model.SendMessageBatchRequestEntry;
import software.amazon.awssdk.services.sqs.model.SqsException;

/** The real SDK, with no retries and nothing taken from the developer's own settings. */
final class SqsClients {
  static final String KEY_ID = "AKIDTEST";
  static final String SECRET = "a-made-up-secret/for+tests";

  private SqsClients() {}

  static SqsClient to(URI endpoint) {
    return configure(SqsClient.builder(), endpoint).build();
  }

  static SqsClient to(URI endpoint, Protocol protocol, String keyId, String secret) {
    return protocol == Protocol.JSON
        ? configure(SqsClient.builder(), endpoint)
            .credentialsProvider(credentials(keyId, secret))
            .build()
        : QuerySdk.asVersion2(QuerySdk.client(endpoint, keyId, secret));
  }

  static <B extends AwsClientBuilder<B, ?>> B configure(B builder, URI endpoint) {
    return builder
        .endpointOverride(endpoint)
        .region(Region.EU_WEST_1)
        .credentialsProvider(credentials(KEY_ID, SECRET))
        .overrideConfiguration(
            c ->
                c.retryStrategy(AwsRetryStrategy.doNotRetry())
                    .defaultProfileFile(ProfileFile.aggregator().build()));
  }

  static StaticCredentialsProvider credentials(String id, String secret) {
    return StaticCredentialsProvider.create(AwsBasicCredentials.create(id, secret));
  }

  static void assertRefused(String code, ThrowingCallable call) {
    assertThatThrownBy(call)
        .isInstanceOfSatisfying(
            SqsException.class,
            e -> assertThat(e.awsErrorDetails().errorCode()).as(e.getMessage()).isEqualTo(code));
  }

  static List<SendMessageBatchRequestEntry> entries(List<String> bodies) {
    return IntStream.range(0, bodies.size())
        .mapToObj(
            i ->
                SendMessageBatchRequestEntry.builder()
                    .id("e" + i)
                    .messageBody(bodies.get(i))
                    .build())
        .toList();
  }
}
