package io.okuri;

import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import org.junit.jupiter.api.Test;

final class OkuriTest {
  @Test
  void aMissingEngineIsNamedWithBothOfItsCauses() {
    assertThatExceptionOfType(OkuriException.class)
        .isThrownBy(() -> Okuri.open("mem:jobs"))
        .withMessageContainingAll("okuri-engine", "shaded jar");
  }
}
