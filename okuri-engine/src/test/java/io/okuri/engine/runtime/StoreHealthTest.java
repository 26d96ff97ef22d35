package io.okuri.engine.runtime;

import static io.okuri.Finding.Severity.FAILURE;
import static io.okuri.Finding.Severity.OK;
import static io.okuri.Finding.Severity.UNSEEN;
import static org.assertj.core.api.Assertions.assertThat;

import io.okuri.engine.port.MonotonicTime;
import java.time.Duration;
import org.junit.jupiter.api.Test;

class StoreHealthTest {
  private MonotonicTime now = new MonotonicTime(0);
  private final StoreHealth health = new StoreHealth(() -> now);

  @Test
  void aRequestThatHangsIsAFailureAfterThreeSecondsAndUntilAnyAnswer() {
    assertThat(health.finding().severity()).isEqualTo(UNSEEN);
    health.answered();
    pass(60);
    assertThat(health.finding().severity()).as("idle").isEqualTo(OK);

    health.asked();
    pass(2);
    health.asked();
    assertThat(health.finding().severity()).isEqualTo(OK);
    pass(2);
    assertThat(health.finding().severity()).isEqualTo(FAILURE);
    assertThat(health.finding().detail()).isEqualTo("it has answered no request for 4s");

    health.answered();
    assertThat(health.finding().severity()).isEqualTo(OK);
  }

  @Test
  void oneFailureIsABlipButASecondIsNoAnswerAndIsQuoted() {
    health.answered();
    health.asked();
    health.failed("a blip");
    pass(60);
    assertThat(health.finding().severity()).isEqualTo(OK);
    health.asked();
    health.failed("access is denied");
    pass(4);

    assertThat(health.finding().severity()).isEqualTo(FAILURE);
    assertThat(health.finding().detail()).endsWith("access is denied");
  }

  @Test
  void onlyASilentNodeProbesAndOneProbeAtATime() {
    health.answered();
    assertThat(health.beginProbe()).isFalse();
    pass(3);
    assertThat(health.beginProbe()).isTrue();
    pass(60);
    assertThat(health.beginProbe()).isFalse();
    health.endProbe();
    assertThat(health.beginProbe()).isTrue();
  }

  private void pass(int seconds) {
    now = now.plus(Duration.ofSeconds(seconds));
  }
}
