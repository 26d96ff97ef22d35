package io.okuri;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

final class DurationsTest {
  @ParameterizedTest
  @CsvSource({
    "250ms, PT0.25S",
    "1500ms, PT1.5S",
    "0s, PT0S",
    "90s, PT90S",
    "5m, PT5M",
    "90m, PT90M",
    "25h, PT25H",
    "7d, P7D",
    "9999999999d, P9999999999D"
  })
  void aDurationIsWrittenAsItIsRead(String text, Duration duration) {
    assertThat(Durations.parse(text)).isEqualTo(duration);
    assertThat(Durations.format(duration)).isEqualTo(text);
  }

  @Test
  void aBareNumberIsSeconds() {
    assertThat(Durations.parse("45")).isEqualTo(Duration.ofSeconds(45));
  }

  @Test
  void formattingPicksTheLargestUnitThatDivides() {
    assertThat(Durations.format(Durations.parse("120m"))).isEqualTo("2h");
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "",
        "s",
        "-1s",
        "1.5s",
        "1 s",
        "1S",
        "1w",
        "1h30m",
        "PT1S",
        "٣s",
        "99999999999999999999"
      })
  void anythingElseIsRefusedWithExamples(String text) {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Durations.parse(text))
        .withMessageContainingAll("'" + text + "'", "250ms, 30s");
  }
}
