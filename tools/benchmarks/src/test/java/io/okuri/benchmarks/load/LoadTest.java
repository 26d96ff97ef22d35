package io.okuri.benchmarks.load;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.within;

import io.okuri.local.MemoryStore;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import org.junit.jupiter.api.Test;

/** The instruments themselves: a benchmark is no better than they are. */
class LoadTest {
  private final Ledger ledger = new Ledger(100);

  @Test
  void aRepeatDoesNotMakeUpForALoss() {
    byte[] body = ledger.issue(0);
    ledger.issue(0);

    assertThat(ledger.arrive(body)).isTrue();
    assertThat(ledger.arrive(body)).isFalse();
    assertThat(ledger.repeats()).isOne();
    assertThatThrownBy(() -> ledger.awaitAll(Duration.ZERO))
        .hasMessage("1 of 2 messages never arrived");
  }

  @Test
  void aChangedBodySpoilsTheRun() {
    byte[] body = ledger.issue(0);
    body[99]++;

    assertThat(ledger.arrive(body)).isFalse();
    assertThatThrownBy(() -> ledger.awaitAll(Duration.ofDays(1)))
        .hasMessageContaining("never sent");
  }

  @Test
  void refusedWritesAreBilledAndDeletesAreNot() {
    MeteredStore store = new MeteredStore(new MemoryStore());
    store.create("manifests/q/0.0", new byte[10]);
    store.create("manifests/q/0.0", new byte[20]);
    store.create("data/q/0/x", new byte[30]);
    store.read("absent");
    store.readRange("data/q/0/x", 0, 1);
    store.list("", null);
    store.delete(List.of("data/q/0/x"));

    assertThat(store.requests()).isEqualTo(new Requests(2, 3, 1, 2, 1));
    assertThat(store.largestManifest()).isEqualTo(10);
    assertThat(Prices.S3.of(store.requests())).isCloseTo(20.8e-6, within(1e-12));
  }

  @Test
  void arrivalsHaveTheirExactCountAndFillTheirSpan() {
    Arrivals arrivals = new Arrivals(0, Duration.ofSeconds(10), 1_000, new Random(1));
    List<Long> moments = new ArrayList<>();
    while (arrivals.hasNext()) {
      moments.add(arrivals.next());
    }

    assertThat(moments).hasSize(10_000).isSorted();
    assertThat(moments.get(5_000) / 1e9).isCloseTo(5, within(0.2));
    assertThat(moments.get(9_999) / 1e9).isBetween(9.9, 10.0);
  }

  @Test
  void aTrialLeavesOutItsWarmUpAndDeletesItsData() throws InterruptedException {
    MemoryStore store = new MemoryStore();
    Duration time = Duration.ofMillis(100);

    Outcome outcome =
        Trial.run(Workload.paced(1_000).producers(2).lasting(time, time), () -> store);

    assertThat(outcome.sent()).isEqualTo(200);
    assertThat(outcome.byNode()).hasSize(3);
    assertThat(store.list("data/", null).keys()).isEmpty();
  }
}
