package io.okuri.simulation.soak;

import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.okuri.simulation.soak.Violations.Rule;
import java.util.List;
import org.junit.jupiter.api.Test;

class SendLedgerTest {
  private final RunClock clock = new RunClock();
  private final Violations violations = new Violations();
  private final SendLedger ledger = new SendLedger(clock, ofSeconds(5), violations);
  private final long serial = ledger.begin();

  @Test
  void aConfirmedMessageMustBeConsumed() {
    ledger.writeBegan(List.of(serial));
    ledger.confirmed(serial);
    ledger.checkDrained();

    assertThat(violations.lines()).singleElement().asString().contains("neither handled nor");
  }

  @Test
  void aMessageIsForgottenOnceConfirmedAndConsumedInEitherOrder() {
    long other = ledger.begin();
    ledger.writeBegan(List.of(serial, other));
    ledger.confirmed(serial);
    ledger.consumed(serial);
    ledger.consumed(other);
    ledger.confirmed(other);
    ledger.checkDrained();

    assertThat(ledger.unfinished()).isZero();
    assertThat(violations.rules()).isEmpty();
  }

  @Test
  void aConfirmedMessageMustHaveBeenWritten() {
    ledger.confirmed(serial);

    assertThat(violations.rules()).containsExactly(Rule.UNSETTLED);
  }

  @Test
  void aFailedSendMayBeWrittenSoonAfterButNotLongAfter() {
    long other = ledger.begin();
    ledger.failed(serial);
    ledger.failed(other);
    clock.advance(ofSeconds(5));
    ledger.writeBegan(List.of(serial));
    assertThat(violations.rules()).isEmpty();

    clock.advance(ofSeconds(1));
    ledger.writeBegan(List.of(other));
    assertThat(violations.rules()).containsExactly(Rule.STALE_REQUEST);
  }

  @Test
  void aFailedSendThatLandedMayBeWrittenAgain() {
    ledger.writeBegan(List.of(serial));
    ledger.failed(serial);
    clock.advance(ofSeconds(60));
    ledger.writeBegan(List.of(serial));

    assertThat(violations.rules()).isEmpty();
  }
}
