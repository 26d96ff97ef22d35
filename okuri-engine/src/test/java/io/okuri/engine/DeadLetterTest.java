package io.okuri.engine;

import static io.okuri.engine.world.TestQueue.large;
import static io.okuri.engine.world.TestQueue.numbered;
import static io.okuri.engine.world.Wire.COMMIT;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.okuri.DeadLetter;
import io.okuri.Message;
import io.okuri.QueueName;
import io.okuri.QueueNotFoundException;
import io.okuri.QueueOptions;
import io.okuri.QueueStats;
import io.okuri.RedriveOptions;
import io.okuri.engine.port.StorePort;
import io.okuri.engine.queue.AdminOperations;
import io.okuri.engine.receive.ClaimedMessage;
import io.okuri.engine.transition.Settle;
import io.okuri.engine.virtual.RequestFault;
import io.okuri.engine.world.TestQueue;
import io.okuri.engine.world.Wire;
import io.okuri.engine.world.World;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Predicate;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Moves between queues: dead letters and redrives, in virtual time. */
class DeadLetterTest {
  private static final Predicate<StorePort.Request<?>> TO_DEAD_LETTERS =
      Wire.is(StorePort.Verb.PUT, "manifests/q-dlq/");

  private final World world = new World();
  private final TestQueue queue = world.node().create("q", QueueOptions.none().withMaxAttempts(1));

  @Test
  void aDeadLetterKeepsAllThatItHadAndItsQueueHasNoLimitAndOutlivesTheSource() {
    UUID id = queue.send(Message.of(large("job")).withAttribute("tenant", "acme")).id();
    ClaimedMessage delivered = queue.receiveOne();
    queue.nack(delivered, ofHours(1));
    world.run(ofSeconds(2));
    assertThat(queue.stats()).isEqualTo(new QueueStats(0, 0, 0, 1, Optional.empty()));

    queue.delete();

    TestQueue dead = world.node().open("q-dlq");
    assertThat(dead.operate(AdminOperations::settings).maxAttempts()).isEmpty();
    ClaimedMessage record = dead.receiveOne();
    assertThat(record.id()).isEqualTo(id);
    assertThat(record.body()).isEqualTo(delivered.body());
    assertThat(record.sentAt()).isEqualTo(delivered.sentAt());
    assertThat(record.attributes()).containsEntry("tenant", "acme");
    assertThat(record.attempt()).isEqualTo(1);
    assertThat(record.deadLetter())
        .contains(new DeadLetter(new QueueName("q"), 1, "it was nacked"));
  }

  @Test
  void aQueueCannotBeItsOwnDeadLetterQueueAndTheLongestNamesStillHaveOne() {
    QueueOptions itself = QueueOptions.none().withDeadLetterQueue("q");
    String longest = "x".repeat(76) + "-dlq";

    assertThatThrownBy(() -> queue.configure(itself))
        .hasMessageContaining("its own dead-letter queue");
    assertThat(
            queue
                .node()
                .create(longest)
                .operate(AdminOperations::settings)
                .deadLetterQueue()
                .value())
        .hasSize(80)
        .isNotEqualTo(longest);
  }

  @Test
  void ifTheDeadLetterQueueCannotBeWrittenTheMessageStaysAndTheFaultIsReported() {
    Wire.Trap refusal = queue.wire().always(TO_DEAD_LETTERS, RequestFault.FORBIDDEN);
    kill("job");
    world.run(ofMinutes(2));

    assertThat(queue.node().faults)
        .isNotEmpty()
        .allMatch(fault -> fault.getMessage().contains("q-dlq"));
    assertThat(queue.stats().inFlight()).isEqualTo(1);
    assertThat(queue.receive(1)).isEmpty();
    assertThat(queue.status()).containsKey("stuck move");

    refusal.release();
    world.run(ofMinutes(1));
    assertThat(world.node().open("q-dlq").drain()).containsExactly("job");
    assertThat(queue.stats().isEmpty()).isTrue();
  }

  @Test
  void aMoveWhoseNodeDiesAfterTheArrivalIsFinishedByAnotherWithNoSecondCopy() {
    TestQueue dead = world.node().create("q-dlq");
    Wire.Trap arrival = queue.wire().once(TO_DEAD_LETTERS, RequestFault.REPLY_HELD);
    queue.send("job");
    queue.nack(queue.receiveOne(), Duration.ZERO);
    arrival.awaitSprung();
    queue.node().kill();
    assertThat(dead.drain()).containsExactly("job");
    world.run(ofHours(1));

    TestQueue heir = world.node().open("q");
    assertThat(heir.receive(1)).isEmpty();
    heir.node().close();

    assertThat(world.node().open("q").stats())
        .isEqualTo(new QueueStats(0, 0, 0, 0, Optional.empty()));
  }

  @Test
  void aRedriveGoesOnWithATenantOneOfWhoseMessagesWasTakenFromUnderIt() {
    TestQueue source = world.node().create("source");
    TestQueue target = world.node().create("target");
    source.send(2_500, i -> Message.of("m" + i).withTenant("acme"));
    world.run(ofSeconds(10));
    TestQueue mover = world.node().open("source");
    Wire.Trap mark = mover.wire().once(Wire.COMMIT, RequestFault.REQUEST_HELD);
    var moved = mover.startRedrive(RedriveOptions.to("target"));
    mark.awaitSprung();

    source.receiveOne();
    mark.release();

    assertThat(world.await(moved)).isEqualTo(2_499);
    assertThat(target.stats().ready()).isEqualTo(2_499);
  }

  @Test
  void aMessageThatDiesIsRedrivenAndDiesAgainInsideTheDedupWindowIsADeadLetter() {
    kill("job");
    TestQueue dead = world.node().open("q-dlq");

    assertThat(dead.redrive(RedriveOptions.toSource())).isEqualTo(1);
    ClaimedMessage again = queue.receiveOne();
    assertThat(again.deadLetter()).isEmpty();
    assertThat(again.attempt()).isEqualTo(1);
    queue.nack(again, Duration.ZERO);
    world.run(ofSeconds(2));

    assertThat(dead.drain()).containsExactly("job");
  }

  @Test
  void errorsThatDifferOnlyInHalfACharacterLeaveAManifestThatCanBeRead() {
    queue.send("a", "b");
    List<ClaimedMessage> claim = queue.receive(2);
    queue.wire().always(TO_DEAD_LETTERS, RequestFault.FORBIDDEN);

    world.await(
        queue
            .startSettle(claim.subList(0, 1), new Settle.DeadLetterNow("bad " + (char) 0xD83D))
            .thenCombine(
                queue.startSettle(
                    claim.subList(1, 2), new Settle.DeadLetterNow("bad " + (char) 0xD83E)),
                (a, b) -> a));

    assertThat(world.node().open("q").stats().inFlight()).isEqualTo(2);
  }

  @Test
  void aRedriveOfAFifoQueueLeavesWhatIsBehindAMessageThatWaits() {
    QueueOptions fifo = QueueOptions.none().withFifo(true);
    TestQueue old = world.node().create("old", fifo);
    TestQueue next = old.node().create("next", fifo);
    List.of("g1", "g2", "h1", "g3")
        .forEach(m -> old.send(Message.of(m).withGroup(m.substring(0, 1))));
    old.nack(old.receiveOne(), ofSeconds(30));

    assertThat(old.redrive(RedriveOptions.to("next"))).isEqualTo(1);
    world.run(ofSeconds(30));
    assertThat(old.redrive(RedriveOptions.to("next"))).isEqualTo(3);

    assertThat(next.drain()).containsExactly("h1", "g1", "g2", "g3");
  }

  @Test
  void aRedriveOfAFifoQueueEndsAtAMessageThatIsNotDue() {
    TestQueue old =
        world.node().create("old", QueueOptions.none().withFifo(true).withDelay(ofSeconds(60)));
    old.send(Message.of("first").withGroup("g"));
    old.configure(QueueOptions.none().withDelay(Duration.ZERO));
    old.send(Message.of("second").withGroup("g"));

    assertThat(old.redrive(RedriveOptions.to("q"))).isZero();
    world.run(ofSeconds(60));
    assertThat(old.redrive(RedriveOptions.to("q"))).isEqualTo(2);
  }

  @Test
  void fetchingDeadLettersWithNoDeadLetterQueueMovesNothing() {
    queue.send("job");

    assertThat(queue.redrive(RedriveOptions.fromDeadLetterQueue())).isZero();
    assertThat(queue.node().queues()).containsExactly("q");
  }

  @Test
  void aSharedDeadLetterQueueIsRedrivenBySourceOrById() {
    QueueOptions shared = QueueOptions.none().withMaxAttempts(1).withDeadLetterQueue("q-dlq");
    TestQueue other = queue.node().create("other", shared);
    kill("a", "b");
    other.send("c");
    other.nack(other.receiveOne(), Duration.ZERO);
    world.run(ofSeconds(2));
    TestQueue dead = world.node().open("q-dlq");
    dead.send("never died");
    UUID b = dead.peek().get(1).id();

    assertThat(other.redrive(RedriveOptions.fromDeadLetterQueue())).isEqualTo(1);
    assertThat(other.drain()).containsExactly("c");
    assertThat(dead.redrive(RedriveOptions.toSource().withIds(List.of(b)))).isEqualTo(1);
    assertThat(queue.drain()).containsExactly("b");
    assertThat(dead.redrive(RedriveOptions.toSource())).isEqualTo(1);
    assertThat(dead.drain()).containsExactly("never died");
  }

  @Test
  void aRedriveKeepsToItsRateAndLeavesWhatIsInFlightOrDelayed() {
    TestQueue target = queue.node().create("target");
    queue.send(numbered(101));
    queue.send(Message.of("delayed").withDelay(ofHours(1)));
    queue.receiveOne();
    Duration began = world.elapsed();

    assertThat(queue.redrive(RedriveOptions.to("target").withRate(10))).isEqualTo(100);

    assertThat(world.elapsed().minus(began)).isBetween(ofSeconds(9), ofSeconds(12));
    assertThat(target.drain()).isEqualTo(numbered(101).subList(1, 101));
    assertThat(queue.stats()).isEqualTo(new QueueStats(0, 1, 1, 0, Optional.empty()));
  }

  @Test
  void aTargetThatCannotTakeTheMessagesIsRefusedBeforeAnyLeaves() {
    queue.node().create("fifo", QueueOptions.none().withFifo(true));
    queue.send("job");

    assertThatThrownBy(() -> queue.redrive(RedriveOptions.to("absent")))
        .isInstanceOf(QueueNotFoundException.class);
    assertThatThrownBy(() -> queue.redrive(RedriveOptions.to("fifo")))
        .hasMessageContaining("no group");
    assertThatThrownBy(() -> queue.redrive(RedriveOptions.to("q"))).hasMessageContaining("itself");
    assertThat(queue.drain()).containsExactly("job");
  }

  @Test
  void aMoveWhoseTargetIsDeletedAfterTheMarkIsShownAsStuckAndCanBeSentElsewhere() {
    TestQueue doomed = world.node().create("doomed");
    TestQueue elsewhere = world.node().create("elsewhere");
    queue.send("job");
    Wire.Trap mark = queue.wire().once(COMMIT, RequestFault.REPLY_HELD);
    var redrive = queue.queue().admin().redrive(RedriveOptions.to("doomed"));
    mark.awaitSprung();
    doomed.delete();
    mark.release();
    assertThatThrownBy(() -> world.await(redrive)).hasMessageContaining("stay in q");

    TestQueue admin = world.node().open("q");
    assertThat(admin.status().get("stuck move")).contains("doomed, which does not exist");
    assertThat(admin.redrive(RedriveOptions.to("elsewhere"))).isEqualTo(1);

    assertThat(elsewhere.drain()).containsExactly("job");
    assertThat(admin.stats().isEmpty()).isTrue();
  }

  @ParameterizedTest
  @ValueSource(ints = {100, 200, 300, 400, 500, 600, 700, 800, 900})
  void aRedriveThatIsKilledAtAnyPointAndRunAgainMovesEachMessageOnce(int millis) {
    TestQueue target = world.node().create("target", QueueOptions.none().withShards(2));
    queue.send(numbered(2500));
    var first = queue.queue().admin().redrive(RedriveOptions.to("target"));
    world.run(ofMillis(millis));
    queue.node().kill();
    assertThat(first).isNotDone();

    TestQueue again = world.node().open("q");
    again.redrive(RedriveOptions.to("target"));

    assertThat(target.drain().stream().sorted())
        .isEqualTo(numbered(2500).stream().sorted().toList());
    assertThat(again.stats().isEmpty()).isTrue();
  }

  private void kill(String... bodies) {
    queue.send(bodies);
    queue.settle(queue.receive(bodies.length), new Settle.Nack(Duration.ZERO));
    world.run(ofSeconds(2));
  }
}
