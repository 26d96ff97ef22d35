package io.okuri;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

final class ReceiptTest {
  @Test
  void aReceiptPrintsAsTheTextThatRecreatesIt() {
    assertThat(new Receipt("aZ09_-")).hasToString("aZ09_-");
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "\"abc\"", "abc\r", "a b", "abc="})
  void aReceiptMangledOnItsWayIsRefused(String text) {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> new Receipt(text))
        .withMessageContaining("exactly as it was received");
  }
}
