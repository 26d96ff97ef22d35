package io.okuri.engine;

import static io.okuri.Settlement.APPLIED;
import static io.okuri.Settlement.STALE;
import static io.okuri.engine.virtual.RequestFault.FORBIDDEN;
import static io.okuri.engine.virtual.RequestFault.REPLY_HELD;
import static io.okuri.engine.virtual.RequestFault.REQUEST_LOST;
import static io.okuri.engine.virtual.RequestFault.THROTTLED;
import static io.okuri.engine.world.TestQueue.labels;
import static io.okuri.engine.world.TestQueue.large;
import static io.okuri.engine.world.TestQueue.numbered;
import static io.okuri.engine.world.Wire.ANY;
import static io.okuri.engine.world.Wire.COMMIT;
import static io.okuri.engine.world.Wire.DOWNLOAD;
import static io.okuri.engine.world.Wire.POLL;
import static java.time.Duration.ofDays;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.okuri.Message;
import io.okuri.QueueOptions;
import io.okuri.QueueStats;
import io.okuri.QueuedMessage;
import io.okuri.ReceiveOptions;
import io.okuri.StoreException;
import io.okuri.engine.lane.SizeLimits;
import io.okuri.engine.port.Futures;
import io.okuri.engine.receive.ClaimedMessage;
import io.okuri.engine.transition.Settle;
import io.okuri.engine.world.TestQueue;
import io.okuri.engine.world.Wire.Trap;
import io.okuri.engine.world.World;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Claims, receipts and long polls. */
class DeliveryTest {
  private static final ReceiveOptions LONG_POLL = ReceiveOptions.upTo(1).withWait(ofMinutes(10));
  private static final Duration VISIBILITY = ofSeconds(30);

  private final World world = new World();
  private final TestQueue queue = world.node().create("q");
  private final TestQueue other = world.node().open("q");

  @Test
  void aClaimedMessageIsHiddenUntilItsTimeoutAndThenOfferedAgain() {
    UUID id = queue.send(Message.of("a").withAttribute("k", "v")).id();
    ClaimedMessage first = queue.receiveOne();

    world.run(VISIBILITY.minusSeconds(1));
    assertThat(other.receive(1)).isEmpty();
    world.run(ofSeconds(1));
    ClaimedMessage second = other.receiveOne();

    assertThat(List.of(first.id(), second.id())).containsOnly(id);
    assertThat(List.of(first.attempt(), second.attempt())).containsExactly(1, 2);
    assertThat(second.attributes()).containsExactly(Map.entry("k", "v"));
    assertThat(second.sentAt()).isEqualTo(first.sentAt());
  }

  @Test
  void aStaleHolderCannotAckNackOrExtendAndTheNewHolderIsUntouched() {
    queue.send("a");
    ClaimedMessage stale = queue.receiveOne();
    world.run(VISIBILITY);
    ClaimedMessage current = other.receiveOne();
    long sequence = world.manifest("q", 0).sequence();

    assertThat(queue.ack(stale)).isEqualTo(STALE);
    assertThat(queue.nack(stale, Duration.ZERO)).isEqualTo(STALE);
    assertThat(queue.extend(stale, ofHours(1))).isEqualTo(STALE);

    assertThat(world.manifest("q", 0).sequence()).isEqualTo(sequence);
    assertThat(other.ack(current)).isEqualTo(APPLIED);
  }

  @Test
  void aLateAckThatNobodyHasOvertakenSucceeds() {
    queue.send("a", "b");
    List<ClaimedMessage> both = queue.receive(2);
    world.run(ofHours(1));
    assertThat(labels(other.receive(1))).containsExactly("a");

    assertThat(queue.settle(both, new Settle.Ack())).containsExactly(STALE, APPLIED);
  }

  @Test
  void onlyOneOfSeveralAcksOfAMessageSucceeds() {
    queue.send("a");
    ClaimedMessage a = queue.receiveOne();

    var twice = queue.startSettle(List.of(a, a), new Settle.Ack());
    var elsewhere = other.startSettle(List.of(a), new Settle.Ack());

    assertThat(Stream.of(twice, elsewhere).flatMap(acks -> world.await(acks).stream()))
        .containsExactlyInAnyOrder(APPLIED, STALE, STALE);
  }

  @Test
  void aNodeThatHasAClaimCachedAnswersFromTheBucket() {
    queue.send("a");
    ClaimedMessage a = queue.receiveOne();
    assertThat(other.ack(a)).as("on a node that has not seen the claim").isEqualTo(APPLIED);
    assertThat(queue.ack(a)).as("on a node that has not seen the ack").isEqualTo(STALE);

    other.send("b");
    assertThat(labels(queue.receive(1))).as("on a node that saw it empty").containsExactly("b");
  }

  @Test
  void anExtensionMovesOneMessageOfAClaimAndKeepsItsReceipt() {
    queue.send("a", "b");
    List<ClaimedMessage> both = queue.receive(2);
    queue.extend(both.get(0), ofMinutes(5));
    world.run(ofMinutes(4));

    assertThat(other.drain()).containsExactly("b");
    assertThat(queue.ack(both.get(0))).isEqualTo(APPLIED);
  }

  @Test
  void aNackEndsTheReceiptAndDelaysTheNextAttempt() {
    queue.send("a");
    ClaimedMessage a = queue.receiveOne();

    assertThat(queue.nack(a, ofMinutes(2))).isEqualTo(APPLIED);

    assertThat(queue.ack(a)).isEqualTo(STALE);
    assertThat(queue.stats()).isEqualTo(new QueueStats(0, 0, 1, 0, Optional.empty()));
    world.run(ofMinutes(2));
    assertThat(other.receiveOne().attempt()).isEqualTo(2);
  }

  @Test
  void aLongPollWakesWhenAMessageIsSentNackedExpiresOrComesDue() {
    var poll = other.startReceive(LONG_POLL);
    world.run(ofMinutes(1));
    queue.send("a");
    ClaimedMessage sent = within(ofSeconds(2), poll);

    poll = other.startReceive(LONG_POLL);
    world.run(ofSeconds(10));
    queue.nack(sent, Duration.ZERO);
    assertThat(within(ofSeconds(2), poll).attempt()).isEqualTo(2);

    ClaimedMessage expired = within(VISIBILITY.plusSeconds(2), other.startReceive(LONG_POLL));
    queue.nack(expired, ofSeconds(10));
    assertThat(within(ofSeconds(12), other.startReceive(LONG_POLL)).attempt()).isEqualTo(4);
  }

  @Test
  void aThousandIdleLongPollsCostOneGetASecondAndNothingElse() {
    var polls = Futures.each(numbered(1000), i -> other.startReceive(LONG_POLL));
    world.run(ofMinutes(1));
    other.wire().resetCounts();

    world.run(ofSeconds(100));

    assertThat(other.wire().count(POLL)).isEqualTo(other.wire().count(ANY)).isBetween(99L, 101L);
    assertThat(world.await(polls)).allMatch(List::isEmpty);
  }

  @Test
  void manyLongPollsAreServedByOneCommit() {
    var polls = Futures.each(numbered(50), i -> other.startReceive(LONG_POLL));
    queue.send(numbered(50));

    assertThat(world.await(polls).stream().flatMap(some -> labels(some).stream()))
        .containsExactlyElementsOf(numbered(50));
    assertThat(other.wire().count(COMMIT)).isEqualTo(1);
  }

  @Test
  void aLongPollRidesOutAnOutageAndAShortOneReportsIt() {
    Trap outage = other.wire().always(ANY, REQUEST_LOST);
    var poll = other.startReceive(LONG_POLL);
    assertThatThrownBy(() -> other.receive(1)).isInstanceOf(StoreException.class);
    queue.send("a");
    world.run(ofMinutes(2));
    outage.release();

    assertThat(within(ofSeconds(3), poll).text()).isEqualTo("a");
  }

  @Test
  void aReceiveThatIsCancelledDuringItsClaimSpendsNoAttempt() {
    queue.send("a");
    Trap claim = other.wire().once(COMMIT, REPLY_HELD);
    var poll = other.startReceive(LONG_POLL);
    claim.awaitSprung();

    poll.cancel(false);
    claim.release();
    world.run(ofSeconds(1));

    assertThat(queue.receiveOne().attempt()).isEqualTo(1);
  }

  @Test
  void aClaimOrADelayStampedYearsAheadHidesNothingFromShortLivedProcesses() {
    TestQueue fast = world.node().withClockOffBy(ofDays(3650)).open("q");
    fast.send("claimed", "nacked");
    fast.nack(fast.receive(2).get(1), ofHours(1));

    assertThat(world.node().open("q").drain()).containsExactly("claimed", "nacked");
  }

  @Test
  void aClockThatIsALittleSlowStealsNothing() {
    queue.send("claimed", "nacked");
    queue.nack(queue.receive(2).get(1), ofDays(30));

    assertThat(world.node().withClockOffBy(ofMinutes(-4)).open("q").receive(2)).isEmpty();
    assertThat(world.node().withClockOffBy(ofDays(-1)).open("q").drain())
        .containsExactly("claimed");
  }

  @ParameterizedTest
  @CsvSource({"1, 100", "2, 500"})
  void claimsFillTheManifestToItsCapAndNewWorkersTakeThemOver(int format, int least) {
    World small = new World(World.TINY);
    TestQueue doomed = small.node().create("q", QueueOptions.none().withFormat(format));
    doomed.send(numbered(3 * least));
    int held = 0;
    for (List<ClaimedMessage> some = doomed.receive(2); !some.isEmpty(); some = doomed.receive(2)) {
      held += some.size();
    }
    assertThat(held).isBetween(least, 2 * least);
    doomed.send("sends still go through");
    doomed.node().kill();
    small.run(VISIBILITY);

    TestQueue heir = small.node().open("q");
    assertThat(heir.ack(heir.receiveOne())).isEqualTo(APPLIED);
    assertThat(heir.drain()).hasSize(3 * least).doesNotHaveDuplicates();
  }

  @Test
  void oneReceiveIsBoundedInBytes() {
    queue.send(Collections.nCopies(10, "x".repeat(3 << 20)));

    assertThat(other.receive(10)).hasSizeBetween(5, 6);
  }

  @Test
  void statsAndPeekSeeWithoutClaiming() {
    queue.send("in flight", "nacked", "ready");
    queue.nack(queue.receive(2).get(1), Duration.ZERO);
    world.run(ofSeconds(10));

    QueueStats stats = other.stats();
    List<QueuedMessage> peeked = other.peek();

    assertThat(List.of(stats.ready(), stats.inFlight(), stats.delayed()))
        .containsExactly(2L, 1L, 0L);
    assertThat(stats.oldestReadyAge().orElseThrow()).isBetween(ofSeconds(10), ofSeconds(11));
    assertThat(labels(peeked)).containsExactly("nacked", "ready");
    assertThat(peeked).extracting(QueuedMessage::attempt).containsExactly(1, 0);
    assertThat(other.wire().count(COMMIT)).isZero();
  }

  private ClaimedMessage within(Duration limit, CompletableFuture<List<ClaimedMessage>> poll) {
    Duration start = world.elapsed();
    List<ClaimedMessage> received = world.await(poll);
    assertThat(world.elapsed().minus(start)).isLessThan(limit);
    return received.get(0);
  }

  @Test
  void nacksThatAreFarApartDoNotBecomeOneHoldTooLargeToTakeOver() {
    World small = new World(new SizeLimits(1 << 20, 10_000, 4, 512, 64, 2, 5120, 4));
    TestQueue busy = small.node().create("q", QueueOptions.none().withVisibility(ofDays(1)));
    busy.send("straggler");
    List<ClaimedMessage> nacked = new ArrayList<>(busy.receive(1));
    busy.send(numbered(50_000));
    busy.drain();
    busy.send(numbered(2000));
    nacked.addAll(busy.receive(2000));

    busy.settle(nacked, new Settle.Nack(Duration.ZERO));

    assertThat(busy.drain()).hasSize(2001);
  }

  @Test
  void aClaimWhoseSegmentCannotBeReadForAWhileIsStillDeliveredOrGivenBack() {
    queue.send(large("a"));
    other.wire().times(10, DOWNLOAD, THROTTLED);
    ClaimedMessage a = other.receiveOne();
    other.settle(a, new Settle.Release(Duration.ZERO));

    queue.wire().always(DOWNLOAD, FORBIDDEN);
    assertThat(queue.receive(1)).isEmpty();
    assertThat(queue.node().faults).singleElement().asString().contains("refuses to read", "403");
    world.run(ofSeconds(1));

    assertThat(other.receiveOne().attempt()).isEqualTo(1);
  }

  @Test
  void aLargeReceiveUnfoldsOnlyThePagesThatItClaimsFrom() {
    World small = new World(World.TINY);
    TestQueue backlog = small.node().create("q");
    backlog.send(Collections.nCopies(300, "x".repeat(900)));
    small.run(ofMinutes(4));

    assertThat(backlog.receive(10_000)).hasSize(4);

    assertThat(small.manifest("q", 0).state().log().extents()).hasSizeLessThan(20);
  }
}
