package io.okuri.engine;

import static java.time.Duration.ofHours;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.okuri.JobStatus;
import io.okuri.Message;
import io.okuri.OkuriOptions;
import io.okuri.QueueOptions;
import io.okuri.QueueStats;
import io.okuri.RedriveOptions;
import io.okuri.Schedule;
import io.okuri.SettingsConflictException;
import io.okuri.engine.receive.ClaimedMessage;
import io.okuri.engine.transition.Settle;
import io.okuri.engine.virtual.RequestFault;
import io.okuri.engine.world.TestNode;
import io.okuri.engine.world.TestQueue;
import io.okuri.engine.world.Wire;
import io.okuri.engine.world.World;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Function;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Messages that have not started by their expiry. */
class ExpiryTest {
  private final World world = new World();

  @Test
  void anExpiredMessageBecomesADeadLetterAndARedriveGivesItANewLife() {
    TestQueue queue = world.node().create("q", QueueOptions.none().withKeep(ofHours(1)));
    UUID id = queue.send(Message.of("late").withExpireAfter(ofSeconds(5))).id();
    queue.send(Message.of("in time").withExpireAfter(ofMinutes(5)));
    queue.send("plain");
    world.run(ofSeconds(5));

    assertThat(queue.drain()).containsExactly("in time", "plain");
    world.run(ofSeconds(2));
    assertThat(queue.job(id).orElseThrow().state()).isEqualTo(JobStatus.State.EXPIRED);
    assertThat(world.node().open("q-dlq").peek().get(0).deadLetter().orElseThrow().error())
        .contains("expired");

    queue.redrive(RedriveOptions.fromDeadLetterQueue());
    assertThat(queue.drain()).containsExactly("late");
  }

  @Test
  void theDefaultCountsFromTheDueTimeAndAppliesToASenderThatHasNotHeardOfIt() {
    TestQueue queue = world.node().create("q");
    queue.send("older");
    world
        .node()
        .open("q")
        .configure(QueueOptions.none().withExpireAfter(ofMinutes(1)).withDropExpired(true));
    queue.send(3, i -> Message.of("plain").withTenant("t" + i));
    queue.send(Message.of("delayed").withDelay(ofMinutes(10)));
    queue.send(Message.of("own").withExpireAfter(ofHours(1)));
    world.run(ofSeconds(630));

    assertThat(queue.drain()).containsExactlyInAnyOrder("older", "delayed", "own");
    assertThat(queue.stats()).isEqualTo(new QueueStats(0, 0, 0, 0, Optional.empty()));
  }

  @Test
  void aMessageThatHasStartedIsRetriedAndOneThatWasOnlyGivenBackExpires() {
    TestQueue queue = world.node().create("q", QueueOptions.none().withExpireAfter(ofSeconds(10)));
    queue.send("tried", "given back");
    List<ClaimedMessage> both = queue.receive(2);
    queue.nack(both.get(0), ofSeconds(20));
    queue.settle(both.get(1), new Settle.Release(Duration.ZERO));
    world.run(ofSeconds(30));

    assertThat(queue.drain()).containsExactly("tried");
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void aBacklogOfExpiredMessagesGoesByTheThousand(boolean fifo) {
    TestQueue queue =
        world.node().create("q", QueueOptions.none().withFifo(fifo).withDropExpired(true));
    Function<String, Message> message =
        text -> fifo ? Message.of(text).withGroup("g") : Message.of(text);
    queue.send(100_000, i -> message.apply("stale").withExpireAfter(ofSeconds(1)));
    queue.send(message.apply("fresh"));
    world.run(ofSeconds(10));
    queue.wire().resetCounts();

    assertThat(queue.receiveOne().text()).isEqualTo("fresh");
    assertThat(queue.wire().count(Wire.COMMIT)).isLessThan(10);
  }

  @Test
  void format1RefusesAnExpiryKeepAndSchedules() {
    TestQueue queue = world.node().create("q", QueueOptions.none().withFormat(1));

    assertThat(
            List.<Runnable>of(
                () -> queue.configure(QueueOptions.none().withExpireAfter(ofHours(1))),
                () -> queue.configure(QueueOptions.none().withKeep(ofHours(1))),
                () ->
                    queue.schedules(
                        all -> all.put("s", Schedule.every(ofHours(1)), Message.of("")))))
        .allSatisfy(
            call ->
                assertThatThrownBy(call::run)
                    .isInstanceOf(SettingsConflictException.class)
                    .hasMessageContaining("okuri upgrade q"));
  }

  @Test
  void aCoordinatorThatCannotReadTheIndexDeliversNoExpiredMessage() {
    TestQueue sender = world.node().create("q");
    sender.send(Message.of(TestQueue.large("late")).withExpireAfter(ofSeconds(1)));
    world.run(ofSeconds(2));
    TestNode coordinator = world.peer(OkuriOptions.defaults()).join(true);
    TestQueue receiver = world.peer(OkuriOptions.defaults()).join(false).open("q");
    coordinator.wire.always(Wire.DOWNLOAD, RequestFault.FORBIDDEN);

    assertThat(receiver.receive(1)).isEmpty();
  }

  @Test
  void aReceiveIsNotEmptyWhileTheRecordsOfDroppedMessagesWaitToBeWrittenOut() {
    TestQueue tracked =
        world
            .node()
            .create(
                "tracked", QueueOptions.none().withKeep(Duration.ofHours(1)).withDropExpired(true));
    tracked.send(50_000, i -> Message.of("late").withExpireAfter(Duration.ofSeconds(5)));
    tracked.send("alive");
    world.run(Duration.ofSeconds(60));

    assertThat(TestQueue.labels(tracked.receive(1))).containsExactly("alive");
  }

  @Test
  void aMessageThatWouldExpireBeforeItIsDueIsRefused() {
    Message brief = Message.of("x").withExpireAfter(Duration.ofMinutes(5));
    TestQueue any = world.node().create("any");

    any.queue().check(brief.withDelay(Duration.ofMinutes(4)));
    assertThatThrownBy(() -> any.queue().check(brief.withDelay(Duration.ofMinutes(5))))
        .hasMessageContaining("before it is due");
    assertThatThrownBy(
            () ->
                any.queue()
                    .check(brief.withRunAt(any.queue().node().ports().now().plusSeconds(301))))
        .hasMessageContaining("before it is due");
  }
}
