package io.okuri;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;

final class ReceiveOptionsTest {
  @Test
  void byDefaultAReceiveDoesNotWaitAndTakesTheQueuesVisibility() {
    assertThat(ReceiveOptions.upTo(1).waitTime()).isZero();
    assertThat(ReceiveOptions.upTo(1).visibility()).isEmpty();
  }

  @Test
  void settingsCombineInAnyOrder() {
    ReceiveOptions most = ReceiveOptions.upTo(10_000);
    Duration wait = Duration.ofSeconds(20);
    Duration week = Duration.ofDays(7);

    assertThat(
            List.of(
                most.withWait(wait).withVisibility(week), most.withVisibility(week).withWait(wait)))
        .allSatisfy(
            options -> {
              assertThat(options.max()).isEqualTo(10_000);
              assertThat(options.waitTime()).isEqualTo(wait);
              assertThat(options.visibility()).contains(week);
            });
  }

  @Test
  void aBadValueIsRefusedAtOnce() {
    ReceiveOptions one = ReceiveOptions.upTo(1);

    assertThatIllegalArgumentException().isThrownBy(() -> ReceiveOptions.upTo(0));
    assertThatIllegalArgumentException().isThrownBy(() -> ReceiveOptions.upTo(10_001));
    assertThatIllegalArgumentException().isThrownBy(() -> one.withWait(Duration.ofMillis(-1)));
    assertThatIllegalArgumentException().isThrownBy(() -> one.withVisibility(Duration.ofDays(8)));
  }
}
