package io.okuri.engine;

import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.okuri.Message;
import io.okuri.QueueOptions;
import io.okuri.QueueStats;
import io.okuri.engine.queue.AdminOperations;
import io.okuri.engine.receive.ClaimedMessage;
import io.okuri.engine.transition.Settle;
import io.okuri.engine.virtual.RequestFault;
import io.okuri.engine.world.TestQueue;
import io.okuri.engine.world.Wire;
import io.okuri.engine.world.World;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;

/** The counts of what was sent, acked, failed and dead-lettered. */
class TotalsTest {
  private final World world = new World(World.TINY);
  private final TestQueue queue =
      world.node().create("q", QueueOptions.none().withMaxAttempts(2).withShards(2));

  @Test
  void aRepeatALostReplyAndASecondAckCountOnce() {
    queue.wire().once(Wire.COMMIT, RequestFault.REPLY_LOST);
    queue.send(Message.of("a").withDedupKey("k"));
    queue.send(Message.of("a").withDedupKey("k"));
    ClaimedMessage claimed = queue.receiveOne();
    queue.wire().once(Wire.COMMIT, RequestFault.REPLY_LOST);
    queue.ack(claimed);
    queue.ack(claimed);

    assertThat(totals(queue)).containsExactly(1L, 1L, 0L, 0L);
  }

  @Test
  void aNackAndAnExpiryFailButAReleaseAndAnExtensionDoNot() {
    queue.send("a");
    queue.settle(queue.receiveOne(), new Settle.Release(Duration.ZERO));
    ClaimedMessage first = queue.receiveOne();
    queue.extend(first, ofSeconds(5));
    assertThat(totals(queue)).containsExactly(1L, 0L, 0L, 0L);

    world.run(ofSeconds(6));
    ClaimedMessage second = queue.receiveOne();
    assertThat(totals(queue)).containsExactly(1L, 0L, 1L, 0L);

    queue.nack(second, Duration.ZERO);
    world.run(ofSeconds(5));
    assertThat(totals(queue)).containsExactly(1L, 0L, 2L, 1L);
    assertThat(totals(world.node().open("q-dlq"))).containsExactly(1L, 0L, 0L, 0L);
  }

  @Test
  void messagesThatTheEngineRewritesAreNotCountedAgain() {
    for (int i = 0; i < 60; i++) {
      queue.send(Message.of("m" + i).withDelay(ofSeconds(100 - i)));
    }
    world.run(ofSeconds(101));
    for (int i = 0; i < 30; i++) {
      queue.nack(queue.receiveOne(), ofSeconds(60 + i));
    }
    world.run(ofSeconds(100));

    assertThat(queue.drain()).hasSize(60);
    assertThat(totals(queue)).containsExactly(60L, 60L, 30L, 0L);
  }

  @Test
  void theyOutliveAPurgeButNotADeletion() {
    queue.send("a");
    queue.operate(AdminOperations::purge);
    assertThat(totals(queue)).containsExactly(1L, 0L, 0L, 0L);

    queue.delete();

    assertThat(totals(world.node().create("q"))).containsOnly(0L);
  }

  private static List<Long> totals(TestQueue queue) {
    QueueStats.Totals totals = queue.stats().totals().orElseThrow();
    return List.of(totals.sent(), totals.acked(), totals.failedAttempts(), totals.deadLettered());
  }
}
