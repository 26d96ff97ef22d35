package io.okuri;

import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import java.time.Duration;
import java.util.Optional;
import org.junit.jupiter.api.Test;

class QueueRatesTest {
  @Test
  void ratesAndTheTimeToDrainComeFromTwoReadings() {
    QueueRates rates =
        QueueRates.between(
            ready(1000).withTotals(1000, 0, 0, 0).withCommits(5),
            ready(900).withTotals(1050, 140, 70, 10).withCommits(15),
            ofSeconds(10));

    assertThat(rates.inPerSecond()).hasValue(5);
    assertThat(rates.outPerSecond()).hasValue(15);
    assertThat(rates.timeToDrain()).contains(ofSeconds(90));
    assertThat(rates.commitsPerSecond()).isEqualTo(1);
    assertThat(rates.leastDollarsAMonth()).isCloseTo(12.96, within(0.001));
  }

  @Test
  void aBacklogThatDoesNotShrinkNeverDrainsAndFormat1HasNoRates() {
    QueueRates stuck = QueueRates.between(ready(5), ready(5), ofSeconds(1));

    assertThat(stuck.timeToDrain()).isEmpty();
    assertThat(stuck.inPerSecond()).isEmpty();
    assertThat(QueueRates.between(ready(0), ready(0), ofSeconds(1)).timeToDrain())
        .contains(Duration.ZERO);
  }

  @Test
  void aQueueThatWasCreatedAgainHasNoNegativeRate() {
    assertThat(
            QueueRates.between(
                    ready(0).withTotals(9, 9, 0, 0), ready(0).withTotals(1, 1, 0, 0), ofSeconds(1))
                .inPerSecond())
        .hasValue(0);
  }

  private static QueueStats ready(long ready) {
    return new QueueStats(ready, 0, 0, 0, Optional.empty());
  }
}
