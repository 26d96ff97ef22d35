package io.okuri.benchmarks;

import static java.util.concurrent.TimeUnit.MILLISECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;
import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class BandwidthLimiterTest {
  private final BandwidthLimiter link = new BandwidthLimiter(1_000);

  @Test
  void bytesWaitBehindThoseOfOtherConnections() {
    long first = link.reserve(1_000, 0);

    assertThat(link.reserve(2_000, 0) - first).isEqualTo(SECONDS.toNanos(2));
  }

  @Test
  void anIdleLinkSavesUpOnlyAMoment() {
    link.reserve(1_000, 0);

    assertThat(link.reserve(1_000, SECONDS.toNanos(60))).isEqualTo(MILLISECONDS.toNanos(990));
  }
}
