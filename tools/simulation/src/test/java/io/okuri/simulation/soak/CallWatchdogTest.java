package io.okuri.simulation.soak;

import static java.time.Duration.ZERO;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import org.junit.jupiter.api.Test;

class CallWatchdogTest {
  private final RunClock clock = new RunClock();
  private final Violations violations = new Violations();
  private final CallWatchdog calls = new CallWatchdog(clock, violations);

  @Test
  void aCallThatNeverEndsIsReportedOnce() {
    calls.begin("a send", ofSeconds(5), () -> ZERO);
    assertThat(after(5)).isEmpty();

    after(1);
    assertThat(after(1)).containsExactly("LATE_CALL (1): a send had not ended after 5s");
  }

  @Test
  void aBlockingCallIsJudgedOnlyWhileItRuns() {
    calls.watch("stats", ofSeconds(5), () -> after(5));
    assertThat(after(60)).isEmpty();

    assertThat(calls.watch("stats", ofSeconds(5), () -> after(6))).hasSize(1);
  }

  @Test
  void aSendsTimeStartsAgainWithEachUploadUpToItsOwn() {
    SendLedger ledger = new SendLedger(clock, ofSeconds(5), violations);
    long serial = ledger.begin();
    calls.begin("a send", ofSeconds(5), () -> ledger.timeoutStart(serial, ZERO));
    after(4);
    ledger.uploadFinished(List.of());
    after(4);
    ledger.uploadFinished(List.of(serial));
    assertThat(after(4)).isEmpty();

    ledger.uploadFinished(List.of());
    assertThat(after(2)).hasSize(1);
  }

  private List<String> after(int seconds) {
    clock.advance(ofSeconds(seconds));
    calls.check();
    return violations.lines();
  }
}
