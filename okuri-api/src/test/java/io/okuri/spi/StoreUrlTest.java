package io.okuri.spi;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.net.InetSocketAddress;
import java.net.URI;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

final class StoreUrlTest {
  @Test
  void aRemoteUrlHasABucketAPrefixAndTypedOptions() {
    StoreUrl url =
        StoreUrl.parse("S3://jobs/prod?endpoint=http://127.0.0.1:9000&pathStyle=true&timeout=5s");

    assertThat(url.scheme()).isEqualTo("s3");
    assertThat(url.bucket()).isEqualTo("jobs");
    assertThat(url.prefix()).isEqualTo("prod/");
    assertThat(url.optionNames()).containsExactly("endpoint", "pathStyle", "timeout");
    assertThat(url.httpOption("endpoint")).contains(URI.create("http://127.0.0.1:9000"));
    assertThat(url.booleanOption("pathStyle")).contains(true);
    assertThat(url.durationOption("timeout")).contains(Duration.ofSeconds(5));
    assertThat(url.option("region")).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({"s3://b, ''", "s3://b/, ''", "s3://b/p, p/", "s3://b/p/, p/", "s3://b/p/q?x=y, p/q/"})
  void aPrefixIsEmptyOrEndsInOneSlash(String url, String prefix) {
    assertThat(StoreUrl.parse(url).prefix()).isEqualTo(prefix);
  }

  @ParameterizedTest
  @ValueSource(strings = {"s3://b//p", "s3://b/p//q", "s3://b/p//", "s3://b/./p", "s3://b/%2E%2E"})
  void aPrefixThatServersDisagreeOnIsRefused(String url) {
    assertThatIllegalArgumentException().isThrownBy(StoreUrl.parse(url)::prefix);
  }

  @ParameterizedTest
  @ValueSource(strings = {"/var/jobs", ".okuri", "../a b", "/100%/what?x=y", "C:\\jobs"})
  void aPlainPathIsAFileStoreLetterForLetter(String path) {
    StoreUrl url = StoreUrl.parse(path);

    assertThat(url.scheme()).isEqualTo("file");
    assertThat(url.path()).isEqualTo(path);
    assertThat(url.optionNames()).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({"file:/a, /a", "file:///a, /a", "file:/a%20b+c%C3%A9, /a b+cé", "mem:name, name"})
  void inAUrlEscapesAreDecodedAndPlusIsItself(String url, String path) {
    assertThat(StoreUrl.parse(url).path()).isEqualTo(path);
  }

  @Test
  void aMissingOrSurplusPartIsNamed() {
    assertThatIllegalArgumentException()
        .isThrownBy(StoreUrl.parse("s3:jobs")::bucket)
        .withMessageContaining("s3://bucket/prefix");
    assertThatIllegalArgumentException()
        .isThrownBy(StoreUrl.parse("file://var/jobs")::path)
        .withMessageContaining("takes no host");
    assertThatIllegalArgumentException()
        .isThrownBy(StoreUrl.parse("mem:")::path)
        .withMessageContaining("nothing follows mem:");
  }

  @ParameterizedTest
  @CsvSource({
    "'', it is empty",
    "SECRET/jobs, no scheme",
    "'s3://b/SECRET\r', control character",
    "s3://user:SECRET@b/p, Credentials come from the environment",
    "s3://user:SECRET/with/slashes@b/p, Credentials come from the environment",
    "pg://user:123/SECRET@host/db, Credentials come from the environment",
    "s3://b?region, option 'region' has no value",
    "s3://b?region=, option 'region' has no value",
    "s3://b?=SECRET, name=value",
    "s3://b?key=SECRET&key=SECRET, option 'key' is given twice",
    "s3://b?key=%SECRET, two hex digits",
    "s3://b?key=SECRET%0A, control character",
    "s3://b?key=SECRET%FF, not UTF-8"
  })
  void aMalformedUrlIsExplainedAndNotRepeated(String url, String explanation) {
    assertRefused(() -> StoreUrl.parse(url), explanation);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "SECRET",
        "0",
        "ftp://SECRET",
        "http://a SECRET",
        "http://user:SECRET@host",
        "http://host?sig=SECRET",
        "http://host:65536"
      })
  void aBadValueIsReportedByItsOptionsNameAlone(String value) {
    StoreUrl url = StoreUrl.parse("s3://b?setting=" + value);

    assertRefused(() -> url.booleanOption("setting"), "'setting' must be true or false");
    assertRefused(() -> url.durationOption("setting"), "'setting' must be a duration");
    assertRefused(() -> url.httpOption("setting"), "'setting' must");
  }

  @ParameterizedTest
  @CsvSource({"db:6432, db, 6432", "db, db, 5432", "[::1]:6432, [::1], 6432"})
  void aProviderCanTakeAHostAndAPort(String authority, String host, int port) {
    StoreUrl url = StoreUrl.parse("pg://" + authority + "/jobs");

    assertThat(url.server(5432)).isEqualTo(InetSocketAddress.createUnresolved(host, port));
    assertThat(url.prefix()).isEqualTo("jobs/");
  }

  @Test
  void aServerIsNoBucketAndMustMakeSense() {
    assertRefused(() -> StoreUrl.parse("minio://localhost:9000/b").bucket(), "?endpoint=");
    assertRefused(() -> StoreUrl.parse("pg:jobs").server(5432), "names no host");
    assertRefused(() -> StoreUrl.parse("pg://db:65536").server(5432), "from 1 to 65535");
  }

  @Test
  void aServicesNameWithAnUnderscoreIsExplained() {
    StoreUrl url = StoreUrl.parse("s3://b?endpoint=http://my_minio:9000");

    assertRefused(() -> url.httpOption("endpoint"), "has '_' in its host's name");
  }

  @Test
  void printingLeavesOutTheOptionsValues() {
    assertThat(StoreUrl.parse("s3://b/p?token=SECRET&region=eu"))
        .hasToString("s3://b/p?token=...&region=...");
  }

  private static void assertRefused(Runnable call, String explanation) {
    assertThatIllegalArgumentException()
        .isThrownBy(call::run)
        .withMessageContaining(explanation)
        .withMessageNotContaining("SECRET")
        .withNoCause();
  }
}
