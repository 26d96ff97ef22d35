package io.okuri;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

final class QueueNameTest {
  @ParameterizedTest
  @ValueSource(strings = {"a", "Jobs", "jobs-dlq", "orders.fifo", "_", "a..b", "0"})
  void aLegalNameIsKeptAsItIs(String name) {
    assertThat(new QueueName(name)).hasToString(name);
  }

  @ParameterizedTest
  @ValueSource(strings = {"", ".", "..", ".a", "a.", "a/b", "a\\b", "a b", "é", "a\n"})
  void anIllegalNameIsRefusedWithTheRule(String name) {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> new QueueName(name))
        .withMessageContaining("1 to 80 letters");
  }

  @Test
  void eightyCharactersAreTheMost() {
    assertThat(new QueueName("q".repeat(80)).value()).hasSize(80);
    assertThatIllegalArgumentException().isThrownBy(() -> new QueueName("q".repeat(81)));
  }

  @Test
  void caseMatters() {
    assertThat(new QueueName("Jobs"))
        .isNotEqualTo(new QueueName("jobs"))
        .isLessThan(new QueueName("jobs"));
  }

  @Test
  void theErrorIsOneShortLineWhateverTheName() {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> new QueueName("a\r\n\033b" + "c".repeat(10_000)))
        .withMessageContaining("'a???b")
        .satisfies(e -> assertThat(e.getMessage()).hasLineCount(1).hasSizeLessThan(250));
  }
}
