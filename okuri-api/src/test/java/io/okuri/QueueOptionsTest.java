package io.okuri;

import static java.time.Duration.ofDays;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Duration;
import java.util.Map;
import java.util.OptionalInt;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

final class QueueOptionsTest {
  private static final QueueSettings BASE =
      new QueueSettings(
          false,
          1,
          ofSeconds(30),
          OptionalInt.of(10),
          new QueueName("q-dlq"),
          ofMinutes(5),
          Duration.ZERO,
          Map.of("team", "a"),
          true);

  @Test
  void onlyWhatWasAskedForChanges() {
    assertThat(QueueOptions.none().applyTo(BASE)).isEqualTo(BASE);
    assertThat(
            QueueOptions.none()
                .withVisibility(Duration.ZERO)
                .withUnlimitedAttempts()
                .withoutTag("team")
                .applyTo(BASE))
        .isEqualTo(
            new QueueSettings(
                false,
                1,
                Duration.ZERO,
                OptionalInt.empty(),
                new QueueName("q-dlq"),
                ofMinutes(5),
                Duration.ZERO,
                Map.of(),
                true));
  }

  @ParameterizedTest
  @ValueSource(strings = {"PT-0.001S", "P7DT0.001S"})
  void theVisibilityTimeoutIsFromZeroToAWeek(Duration outside) {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> QueueOptions.none().withVisibility(outside))
        .withMessage("the visibility timeout must be from 0s to 7d");
  }

  @Test
  void otherValuesOutOfRangeAreRefusedByName() {
    QueueOptions none = QueueOptions.none();

    assertThatThrownBy(() -> none.withShards(65))
        .hasMessageContaining("shards must be from 1 to 64");
    assertThatThrownBy(() -> none.withMaxAttempts(0)).hasMessageContaining("attempts");
    assertThatThrownBy(() -> none.withDedupWindow(Duration.ZERO))
        .hasMessageContaining("dedup window");
    assertThatThrownBy(() -> none.withDelay(ofDays(4000))).hasMessageContaining("delay");
    assertThatThrownBy(() -> none.withTag("big", "x".repeat(40_000)).applyTo(BASE))
        .hasMessageContaining("tags");
  }

  @Test
  void changingOneSettingKeepsThoseThatTheConstructorDoesNotTake() {
    QueueSettings upgraded =
        new QueueSettings(
                false,
                1,
                Duration.ofSeconds(30),
                OptionalInt.of(3),
                new QueueName("dlq"),
                Duration.ZERO,
                Duration.ZERO,
                Map.of(),
                false)
            .withFormat(2);

    assertThat(upgraded.withPaused(true).format()).isEqualTo(2);
    assertThat(QueueOptions.none().withTag("k", "v").applyTo(upgraded).format()).isEqualTo(2);
  }
}
