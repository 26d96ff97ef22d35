package io.okuri.local;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIOException;

import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

final class VersionTimestampsTest {
  private static final Instant NOW = Instant.parse("2025-01-01T00:00:00.123456Z");

  @TempDir Path root;

  @ParameterizedTest
  @ValueSource(longs = {1, 100, 1_000, 10_000_000, 1_000_000_000, 2_000_000_000})
  void stampsRiseHoweverCoarselyTheFileSystemKeepsTime(long tickNanos) throws IOException {
    VersionTimestamps.Target file = nanos -> nanos - nanos % tickNanos;

    long first = issueAndRetire(file);
    long second = issueAndRetire(file);

    assertThat(second).isGreaterThan(first).isLessThan(issueAndRetire(file));
  }

  @Test
  void aFileSystemThatIgnoresStampsIsAnErrorAndNotARepeatedVersion() throws IOException {
    issueAndRetire(nanos -> 42);

    assertThatIOException()
        .isThrownBy(() -> issueAndRetire(nanos -> 42))
        .withMessageContaining("cannot set a modification time");
  }

  private long issueAndRetire(VersionTimestamps.Target file) throws IOException {
    return new StoreLock(root, Duration.ZERO)
        .holding(
            timestamps -> {
              long timestamp = timestamps.issue(file, NOW);
              timestamps.retire(timestamp);
              return timestamp;
            });
  }
}
