package io.okuri.cli.command;

import static org.assertj.core.api.Assertions.assertThat;

import java.net.URI;
import java.util.Optional;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

final class StoreOpenerTest {
  @ParameterizedTest
  @CsvSource({
    "s3://jobs?region=x&endpoint=http://store.test:9000, http://store.test:9000",
    "azure://jobs?endpoint=http%3A//store.test/me, http://store.test/me",
    "pg://db.test:5432/jobs, pg://db.test:5432",
    "pg://db.test/jobs,",
    "s3://jobs,",
    "s3://jobs?endpoint=https://store.test,",
    "s3://jobs?endpoint=http://store.test&proxy=http://proxy.test,",
    "acme://jobs?endpoint=eu-west,",
    "./jobs,"
  })
  void onlyAPlainEndpointCanBeProxied(String url, URI endpoint) {
    assertThat(new StoreOpener(url, getClass().getClassLoader()).plainEndpoint())
        .isEqualTo(Optional.ofNullable(endpoint));
  }
}
