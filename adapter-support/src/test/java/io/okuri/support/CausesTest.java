package io.okuri.support;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.ConnectException;
import org.junit.jupiter.api.Test;

final class CausesTest {
  @Test
  void theDetailIsTheInnermostMessageOnOneShortLine() {
    Exception e = new IOException("outer", new ConnectException("a\r\n\u001b b" + "c".repeat(999)));

    assertThat(Causes.detail(e)).startsWith("a bcc").endsWith("c...").hasSize(303);
  }

  @Test
  void aSearchEndsThoughTheCausesFormACircle() {
    Exception inner = new IllegalStateException();
    Exception outer = new IOException(inner);
    inner.initCause(outer);

    assertThat(Causes.causedBy(outer, IllegalStateException.class)).isTrue();
    assertThat(Causes.causedBy(outer, ConnectException.class)).isFalse();
  }
}
