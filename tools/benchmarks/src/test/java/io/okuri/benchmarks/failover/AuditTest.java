package io.okuri.benchmarks.failover;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import org.junit.jupiter.api.Test;

/** The failover's checks can fail. */
final class AuditTest {
  private final Audit fifo = withTwoMessages(true);
  private final Audit plain = withTwoMessages(false);

  @Test
  void aRedeliveryIsCountedAndAllowed() {
    fifo.handle("a", 0, 1);
    fifo.handle("a", 0, 2);
    fifo.handle("a", 1, 1);

    fifo.checkComplete(2);
    assertThat(fifo.redeliveries()).isOne();
  }

  @Test
  void orderCountsOnlyInAFifoQueue() {
    plain.handle("a", 1, 1);
    fifo.handle("a", 1, 1);

    plain.check();
    assertThatThrownBy(fifo::check).hasMessage("message 1 of a overtook 0");
  }

  @Test
  void aLossIsFound() {
    plain.handle("a", 1, 1);

    assertThatThrownBy(() -> plain.checkComplete(2)).hasMessageContaining("1 handled");
  }

  @Test
  void aSecondCopyIsFoundByItsDeliveryOrByTheQueuesTotal() {
    plain.handle("a", 0, 1);
    plain.handle("a", 1, 1);
    assertThatThrownBy(() -> plain.checkComplete(3)).hasMessageContaining("3 stored");

    plain.handle("a", 1, 1);
    assertThatThrownBy(plain::check).hasMessageContaining("two first attempts");
  }

  @Test
  void aFailedSendIsFound() {
    plain.sendFailed(new IllegalStateException("timed out"));

    assertThatThrownBy(plain::check).hasRootCauseMessage("timed out");
  }

  private static Audit withTwoMessages(boolean ordered) {
    Audit audit = new Audit(ordered);
    audit.issue("a");
    audit.issue("a");
    return audit;
  }
}
