package io.okuri.engine;

import static io.okuri.engine.world.TestQueue.labels;
import static io.okuri.engine.world.TestQueue.large;
import static io.okuri.engine.world.TestWorker.OK;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.okuri.Message;
import io.okuri.QueueOptions;
import io.okuri.SettingsConflictException;
import io.okuri.Settlement;
import io.okuri.engine.queue.AdminOperations;
import io.okuri.engine.receive.ClaimedMessage;
import io.okuri.engine.transition.Settle;
import io.okuri.engine.virtual.RequestFault;
import io.okuri.engine.world.TestNode;
import io.okuri.engine.world.TestQueue;
import io.okuri.engine.world.TestWorker;
import io.okuri.engine.world.TestWorker.Act;
import io.okuri.engine.world.Wire;
import io.okuri.engine.world.World;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Which format a queue gets, and how it is raised. The visibility timeout is 30 seconds. */
class UpgradeTest {
  private static final QueueOptions OLD = QueueOptions.none().withFormat(1);

  private final World world = new World();

  @Test
  void aNewQueueHasFormatTwoUnlessAllOthersHaveOne() {
    world.node().create("first").delete();
    assertThat(format("first", 0)).as("a tombstone, which any release may reuse").isOne();
    world.node().create("second");
    assertThat(format("second", 0)).as("in a store with no live queue").isEqualTo(2);
    world.node().delete("second");

    TestQueue old = world.node().create("old", OLD);
    world.node().create("beside");
    assertThat(format("beside", 0)).isOne();

    upgrade(old);
    world.node().create("later");
    assertThat(format("later", 0)).isEqualTo(2);
  }

  @Test
  void credentialsThatMayNotListTheStoreCreateFormatOne() {
    TestNode node = world.node();
    node.wire.always(
        Wire.LIST.and(request -> request.key().equals("manifests/")), RequestFault.FORBIDDEN);

    node.create("q");

    assertThat(format("q", 0)).isOne();
  }

  @ParameterizedTest
  @ValueSource(ints = {1, 2})
  void aDeadLetterQueueTakesItsSourcesFormat(int version) {
    world.node().create("other", QueueOptions.none().withFormat(3 - version));

    deadLetter(world.node().create("q", QueueOptions.none().withFormat(version)));

    world.node().create("r", QueueOptions.none().withFormat(version));
    world.node().create("r-dlq");

    assertThat(List.of(format("q-dlq", 0), format("r-dlq", 0))).containsOnly(version);
  }

  @Test
  void anUpgradeTakesTheDefaultDeadLetterQueueAlongAndLeavesANamedOne() {
    TestQueue own = world.node().create("own", OLD);
    TestQueue sharing = world.node().create("sharing", OLD.withDeadLetterQueue("shared"));
    deadLetter(own);

    upgrade(own);
    upgrade(sharing);
    deadLetter(sharing);
    deadLetter(sharing);

    assertThat(format("own-dlq", 0)).isEqualTo(2);
    assertThat(format("shared", 0)).isOne();
    assertThat(world.node().open("shared").peek())
        .hasSize(2)
        .allSatisfy(
            moved -> {
              assertThat(moved.attributes()).containsEntry("tenant", "acme");
              assertThat(moved.deadLetter().orElseThrow().error()).isEqualTo("no");
            });
  }

  @ParameterizedTest(name = "in a ring: {0}")
  @ValueSource(booleans = {false, true})
  void anUpgradeReachesEveryShardAndRewritesNoSegment(boolean ring) {
    TestNode node = world.node();
    node.wire.declareWriteInterval(ring ? ofMillis(250) : Duration.ZERO);
    TestQueue queue = node.create("q", OLD.withShards(3));
    queue.send(large("a"), large("b"));
    ClaimedMessage inFlight = queue.receiveOne();
    List<String> segments = world.keys("data/");

    upgrade(queue);
    upgrade(queue);

    assertThat(List.of(0, 1, 2)).allMatch(shard -> format("q", shard) == 2);
    assertThat(world.keys("data/")).isEqualTo(segments);
    assertThat(queue.ack(inFlight)).isEqualTo(Settlement.APPLIED);
    assertThat(world.node().open("q").drain()).hasSize(1);
  }

  @Test
  void aWorkerKeepsItsLongJobThroughAnUpgrade() {
    TestQueue queue = world.node().create("q", OLD);
    queue.send("long");
    TestWorker busy = world.node().open("q").worker(m -> Act.succeedAfter(ofMinutes(10))).start();
    busy.awaitStarted(1);
    TestWorker rival = world.node().open("q").worker(m -> OK).start();
    world.run(ofMinutes(2));

    upgrade(queue);
    world.run(ofMinutes(9));

    assertThat(rival.started).isEmpty();
    assertThat(busy.cancelled).isEmpty();
    assertThat(queue.stats().totals().orElseThrow().acked()).isOne();
  }

  @Test
  void aLeaseOfTheOldFormatKeepsItsClaimForOnlyTwoMoreTimeouts() {
    TestQueue queue = world.node().create("q", OLD);
    queue.send("pinned");
    TestWorker old = world.node().open("q").worker(m -> Act.succeedAfter(ofHours(9))).start();
    old.awaitStarted(1);
    world.run(ofMinutes(2));
    // Like a worker of release 0.1, it goes on renewing and learns nothing more of the manifest.
    old.queue.wire().always(Wire.POLL.or(Wire.COMMIT), RequestFault.REQUEST_LOST);

    upgrade(queue);
    old.queue.wire().resetCounts();

    world.run(ofSeconds(55));
    assertThat(queue.receive(1)).isEmpty();
    world.run(ofSeconds(10));
    assertThat(labels(queue.receive(1))).containsExactly("pinned");
    assertThat(old.queue.wire().count(Wire.UPLOAD)).as("renewals meanwhile").isGreaterThan(2);
  }

  @Test
  void askingForAnotherFormatNamesTheNextStepAndWritesNothing() {
    TestQueue old = world.node().create("old", OLD);
    TestQueue current = world.node().create("new", QueueOptions.none().withFormat(2));
    QueueOptions newest = QueueOptions.none().withFormat(2).withTag("k", "v");
    List.of(old, current).forEach(queue -> queue.wire().resetCounts());

    assertThatThrownBy(() -> old.configure(newest))
        .isInstanceOf(SettingsConflictException.class)
        .hasMessageContaining("okuri upgrade old --yes");
    assertThatThrownBy(() -> old.node().create("old", newest))
        .hasMessageContaining("okuri upgrade old --yes");
    assertThatThrownBy(() -> current.configure(OLD))
        .isInstanceOf(SettingsConflictException.class)
        .hasMessageContaining("cannot go back to 1", "okuri redrive new --to");

    assertThat(old.wire().count(Wire.COMMIT) + current.wire().count(Wire.COMMIT)).isZero();
  }

  @Test
  void aSalvageWithNoManifestToGoByUpgradesNothing() {
    world.node().create("q", OLD).send(large("a"));
    world.store().delete(List.of("manifests/q/0.0"));

    world.node().salvage("q");

    assertThat(format("q", 0)).isOne();
  }

  @Test
  void aRootRestoredFromBeforeTheUpgradeTakesNoShardBack() {
    TestQueue queue = world.node().create("q", OLD.withShards(2));
    byte[] backup = world.bytes("manifests/q/0.0");
    upgrade(queue);
    TestQueue.numbered(20).forEach(key -> queue.send(Message.of(key).withDedupKey(key)));
    queue.node().kill();
    world.overwrite("manifests/q/0.0", backup);
    TestQueue restored = world.node().open("q");

    restored.setPaused(true);
    restored.setPaused(false);

    assertThat(format("q", 1)).isEqualTo(2);
    upgrade(restored);
    assertThat(restored.drain()).isNotEmpty();
  }

  private int format(String queue, int shard) {
    return world.manifest(queue, shard).state().settings().format();
  }

  private static void upgrade(TestQueue queue) {
    assertThat(queue.operate(AdminOperations::upgrade).format()).isEqualTo(2);
  }

  private void deadLetter(TestQueue queue) {
    queue.send(Message.of("dead").withAttribute("tenant", "acme"));
    queue.settle(queue.receiveOne(), new Settle.DeadLetterNow("no"));
    world.run(ofSeconds(5));
  }
}
