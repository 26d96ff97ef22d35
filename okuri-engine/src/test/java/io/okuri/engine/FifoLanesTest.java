package io.okuri.engine;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.okuri.Message;
import io.okuri.QueueOptions;
import io.okuri.SendResult;
import io.okuri.engine.port.Futures;
import io.okuri.engine.queue.AdminOperations;
import io.okuri.engine.receive.ClaimedMessage;
import io.okuri.engine.transition.Settle;
import io.okuri.engine.world.TestQueue;
import io.okuri.engine.world.World;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

/** FIFO groups with a backlog get lanes of their own. */
class FifoLanesTest {
  private static final QueueOptions FIFO = QueueOptions.none().withFifo(true);

  private final World world = new World();

  @Test
  void aBlockedGroupHidesNoOtherHoweverLongItIs() {
    TestQueue queue = world.node().create("q", FIFO);
    for (int round = 0; round < 15; round++) {
      queue.send(10_000, i -> Message.of("poisoned").withGroup("poisoned"));
    }
    queue.nack(queue.receiveOne(), Duration.ofHours(1));

    queue.send(100, i -> Message.of("m" + i).withGroup("g" + i));

    assertThat(queue.drain()).containsExactlyInAnyOrderElementsOf(TestQueue.numbered(100));
    assertThat(queue.status())
        .containsKey("blocked group")
        .doesNotContainKeys("look-ahead", "starved group");
  }

  @Test
  void aGroupsOrderAndSequenceHoldAcrossTheUpgradeItsLaneAndItsBlocks() {
    TestQueue queue = world.node().create("q", FIFO.withFormat(1));
    List<CompletableFuture<SendResult>> sent = new ArrayList<>();
    for (int round = 0; round < 9; round++) {
      for (int i = 0; i < 10_000; i++) {
        sent.add(queue.startSend(Message.of("m" + sent.size()).withGroup("big")));
      }
      queue.send(Message.of("other").withGroup("other"));
      if (round == 0) {
        queue.operate(AdminOperations::upgrade);
      }
    }
    assertThat(world.manifest("q", 0).state().hasKeyedLanes()).isTrue();

    List<ClaimedMessage> got = new ArrayList<>();
    for (List<ClaimedMessage> some = queue.receive(5000);
        !some.isEmpty();
        some = queue.receive(5000)) {
      some.stream().filter(message -> message.text().startsWith("m")).forEach(got::add);
      queue.settle(some, new Settle.Ack());
    }
    sent.add(queue.startSend(Message.of("m90000").withGroup("big")));
    List<Long> sequences =
        world.await(Futures.all(sent)).stream()
            .map(result -> result.sequence().orElseThrow())
            .toList();
    got.add(queue.receiveOne());

    assertThat(TestQueue.labels(got)).isEqualTo(TestQueue.numbered(90_001));
    assertThat(sequences)
        .isSorted()
        .isEqualTo(
            got.stream().map(message -> message.sequence().orElseThrow()).distinct().toList());
  }

  @Test
  void tenThousandGroupsThatWaitForARetryStopNoOther() {
    TestQueue queue = world.node().create("q", FIFO);
    queue.send(11_000, i -> Message.of("m").withGroup("g" + i));
    for (int round = 0; round < 10; round++) {
      queue.settle(queue.receive(1000), new Settle.Nack(Duration.ofHours(1)));
    }

    assertThat(queue.drain()).hasSize(1000);
  }

  @Test
  void aPriorityIsRefused() {
    TestQueue queue = world.node().create("q", FIFO);

    assertThatThrownBy(() -> queue.queue().check(Message.of("m").withGroup("g").withPriority(1)))
        .hasMessageContainingAll("FIFO", "priority");
  }
}
