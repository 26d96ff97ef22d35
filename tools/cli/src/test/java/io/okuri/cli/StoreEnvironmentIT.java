package io.okuri.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.okuri.fixtures.contract.StsNetworkContract;
import io.okuri.fixtures.net.Fault;
import io.okuri.fixtures.net.FaultProxy;
import io.okuri.fixtures.s3.MinioBucket;
import io.okuri.fixtures.s3.MinioExtension;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** What a store takes from variables and profiles, which only a new process can be given. */
final class StoreEnvironmentIT extends ProcessTestBase {
  private static final Fault FORBIDDEN = new Fault.Answer(403, "");

  /** No other name resolves, so a request that goes astray cannot leave this host. */
  @BeforeEach
  void resolveOnlyOurOwnNames() throws IOException {
    Path hosts =
        Files.writeString(directory.resolve("hosts"), "127.0.0.1 localhost store.corp.test\n");
    processes.javaOptions().add("-Djdk.net.hosts.file=" + hosts);
    processes.env().put("HOME", directory.toString());
  }

  @ParameterizedTest
  @ValueSource(strings = {"s3", "minio", "r2", "gs", "azure"})
  void everyAdapterHeedsHttpProxyAndNoProxy(String scheme) throws Exception {
    try (FaultProxy server = FaultProxy.always(FORBIDDEN);
        FaultProxy proxy = FaultProxy.always(FORBIDDEN)) {
      String endpoint = "http://store.corp.test:" + server.endpoint().getPort();
      processes.env().put("OKURI_STORE", scheme + "://jobs/prod?endpoint=" + endpoint);
      processes.env().put("AWS_ACCESS_KEY_ID", "key");
      processes.env().put("AWS_SECRET_ACCESS_KEY", "secret");
      processes.env().put("AZURE_STORAGE_CONNECTION_STRING", "AccountName=me;AccountKey=a2V5");
      processes.env().put("HTTP_PROXY", proxy.endpoint().toString());

      assertThat(processes.okuri("list").err())
          .contains("answered 403", proxy.endpoint() + ", set by HTTP_PROXY");
      assertThat(server.requests()).isEmpty();

      processes.env().put("NO_PROXY", ".corp.test");

      assertThat(processes.okuri("list").err()).contains("answered 403").doesNotContain("proxy");
      assertThat(server.requests()).isNotEmpty();
    }
  }

  @Test
  @ExtendWith(MinioExtension.class)
  void amazonsVariableIsAnEndpointLikeAnyOtherEvenWithDualStack(MinioBucket bucket)
      throws Exception {
    processes.env().putAll(bucket.environment());
    processes.env().put("AWS_ENDPOINT_URL", "http://localhost:" + bucket.endpoint().getPort());
    processes.env().put("AWS_USE_DUALSTACK_ENDPOINT", "true");

    processes.okuri("create", "jobs", "--store", "s3://" + bucket.name()).ok();

    assertThat(bucket.objects()).containsKey("manifests/jobs/0.0");
  }

  @Test
  void theDefaultChainTellsAnOutageOfStsFromARefusal() throws Exception {
    try (FaultProxy sts = FaultProxy.always(StsNetworkContract.DENIED)) {
      useTokenService(sts);
      Path token = Files.writeString(directory.resolve("token"), "hunter2");
      processes.env().put("AWS_WEB_IDENTITY_TOKEN_FILE", token.toString());
      processes.env().put("AWS_ROLE_ARN", "arn:aws:iam::123456789012:role/jobs");

      assertThat(processes.okuri("list").err())
          .contains("the token service answered 403 AccessDenied")
          .doesNotContain("hunter2");
    }
    try (FaultProxy sts = FaultProxy.always(new Fault.Answer(503, ""))) {
      useTokenService(sts);

      processes.okuri("list").failed(1, "the token service answered 503", "is up");
    }
  }

  @Test
  @ExtendWith(MinioExtension.class)
  void aSingleSignOnProfileWorks(MinioBucket bucket) throws Exception {
    Path cache = Files.createDirectories(directory.resolve(".aws/sso/cache"));
    Files.writeString(
        directory.resolve(".aws/config"),
        """
        [default]
        sso_session = corp
        sso_account_id = 123456789012
        sso_role_name = jobs
        [sso-session corp]
        sso_region = us-east-1
        sso_start_url = https://store.corp.test/start
        """);
    Files.writeString(
        cache.resolve(
            "ee0bfd2552fbd840c02cc48b6e823320543c450f.json"), // The SHA-1 of the session's name.
        "{\"accessToken\": \"signed-in\", \"expiresAt\": \"2999-01-01T00:00:00Z\"}");
    String keys =
        """
        {"roleCredentials": {"accessKeyId": "%s", "secretAccessKey": "%s", "sessionToken": "",
         "expiration": 32472144000000}}
        """
            .formatted(bucket.credentials().accessKeyId(), bucket.credentials().secretAccessKey());
    try (FaultProxy sso = FaultProxy.always(new Fault.Answer(200, keys))) {
      useTokenService(sso);

      processes.okuri("list", "--store", bucket.storeUrl("prod")).ok();

      assertThat(sso.requests().get(0).headers())
          .containsEntry("x-amz-sso_bearer_token", "signed-in");
    }
  }

  @Test
  void aProfileOfAwsLoginWorks() throws Exception {
    Path cache = Files.createDirectories(directory.resolve(".aws/login/cache"));
    Files.writeString(
        directory.resolve(".aws/config"),
        "[default]\nlogin_session = arn:aws:iam::123456789012:user/me\n");
    // Its name is the SHA-256 of the session's.
    Files.writeString(
        cache.resolve("286187707741fc2ccb93cf9e56dbd0ee0a16208feed5fbc8ae1baa86d44c283f.json"),
        """
        {"accessToken": {"accessKeyId": "SIGNEDIN", "secretAccessKey": "secret",
          "sessionToken": "token", "accountId": "123456789012", "expiresAt": "2999-01-01T00:00:00Z"},
         "tokenType": "aws_sigv4", "clientId": "me", "refreshToken": "unused", "dpopKey": "unused"}
        """);
    try (FaultProxy server = FaultProxy.always(FORBIDDEN)) {
      useTokenService(server);

      assertThat(processes.okuri("list").err()).contains("answered 403");

      assertThat(server.requests().get(0).headers().get("authorization")).contains("=SIGNEDIN/");
    }
  }

  /** Every client of the AWS SDK that is not told otherwise goes there. */
  private void useTokenService(FaultProxy service) {
    processes
        .env()
        .putAll(
            Map.of(
                "AWS_ENDPOINT_URL", service.endpoint().toString(),
                "AWS_REGION", "us-east-1",
                "OKURI_STORE", "s3://jobs"));
  }
}
