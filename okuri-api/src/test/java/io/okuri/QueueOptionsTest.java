package io.okuri;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

final class QueueOptionsTest {
  @Test
  void aSettingIsAbsentUntilItIsAskedFor() {
    assertThat(QueueOptions.none().visibility()).isEmpty();
    assertThat(QueueOptions.none().withVisibility(Duration.ZERO).visibility())
        .contains(Duration.ZERO);
  }

  @ParameterizedTest
  @ValueSource(strings = {"PT-0.001S", "P7DT0.001S"})
  void theVisibilityTimeoutIsFromZeroToAWeek(Duration outside) {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> QueueOptions.none().withVisibility(outside))
        .withMessage("the visibility timeout must be from 0s to 7d");
  }
}
