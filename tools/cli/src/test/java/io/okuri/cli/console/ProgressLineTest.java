package io.okuri.cli.console;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.ByteArrayOutputStream;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.PrintStream;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.regex.Pattern;
import org.junit.jupiter.api.Test;

final class ProgressLineTest {
  private final ByteArrayOutputStream err = new ByteArrayOutputStream();
  private Duration now = Duration.ZERO;

  @Test
  void aLongRunOnATerminalShowsItsCountAndRateAndThenATotal() {
    run(/* terminal= */ true, Duration.ofSeconds(2));

    assertThat(err.toString(UTF_8).split(Pattern.quote(ProgressLine.ERASE), -1))
        .containsExactly("", "sent 12,000 (6,000/s)\r", "okuri: sent 12,001 messages in 2s\n");
  }

  @Test
  void aQuickRunShowsNothing() {
    run(/* terminal= */ true, Duration.ofMillis(200));

    assertThat(err.size()).isZero();
  }

  @Test
  void aRedirectedRunShowsNothing() {
    run(/* terminal= */ false, Duration.ofSeconds(2));

    assertThat(err.size()).isZero();
  }

  private void run(boolean terminal, Duration length) {
    CallerEnvironment caller =
        new CallerEnvironment(
            InputStream.nullInputStream(),
            OutputStream.nullOutputStream(),
            new PrintStream(err, true, UTF_8),
            Map.of(),
            Path.of("/"),
            terminal);
    try (ProgressLine progress = new ProgressLine(caller, "sent", () -> now.toNanos())) {
      now = length;
      progress.reached(12_000);
      progress.reached(12_001);
    }
  }
}
