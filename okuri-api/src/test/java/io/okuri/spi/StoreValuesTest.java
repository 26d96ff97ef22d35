package io.okuri.spi;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.okuri.StoreException;
import io.okuri.StoreException.Kind;
import java.time.Duration;
import org.junit.jupiter.api.Test;

/** The small types that cross the SPI. */
final class StoreValuesTest {
  @Test
  void onlyOutagesAndThrottlingAreWorthRetrying() {
    assertThat(Kind.values())
        .filteredOn(kind -> new StoreException(kind, "failed").isRetryable())
        .containsExactly(Kind.UNAVAILABLE, Kind.THROTTLED);
  }

  @Test
  void aWriteIntervalIsFromZeroToAMinute() {
    StoreLimits none = StoreLimits.none();

    assertThat(none.withWriteInterval(Duration.ofMinutes(1)).writeInterval()).hasMinutes(1);
    assertThat(none.writeInterval()).isZero();
    assertThatIllegalArgumentException()
        .isThrownBy(() -> none.withWriteInterval(Duration.ofSeconds(61)));
    assertThatIllegalArgumentException()
        .isThrownBy(() -> none.withWriteInterval(Duration.ofNanos(-1)));
  }

  @Test
  void aVersionCannotBeEmpty() {
    assertThatIllegalArgumentException().isThrownBy(() -> new Version(""));
  }

  @Test
  void printingAnObjectShowsNoBody() {
    assertThat(new StoredObject("secret".getBytes(UTF_8), new Version("7")))
        .hasToString("6 bytes at version 7");
  }
}
