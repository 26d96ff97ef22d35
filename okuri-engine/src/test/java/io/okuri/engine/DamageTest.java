package io.okuri.engine;

import static io.okuri.engine.world.TestQueue.large;
import static io.okuri.engine.world.TestQueue.numbered;
import static io.okuri.engine.world.Wire.COMMIT;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.okuri.Damage;
import io.okuri.DamagedObjectException;
import io.okuri.Message;
import io.okuri.QueueOptions;
import io.okuri.RedriveOptions;
import io.okuri.Settlement;
import io.okuri.StoreException;
import io.okuri.UnsupportedFormatException;
import io.okuri.engine.port.StorePort;
import io.okuri.engine.queue.AdminOperations;
import io.okuri.engine.receive.ClaimedMessage;
import io.okuri.engine.transition.Settle;
import io.okuri.engine.virtual.RequestFault;
import io.okuri.engine.world.TestNode;
import io.okuri.engine.world.TestQueue;
import io.okuri.engine.world.TestWorker;
import io.okuri.engine.world.Wire;
import io.okuri.engine.world.World;
import java.util.Arrays;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Damage is reported with its key, is never delivered, and stops nothing else. */
class DamageTest {
  private final World world = new World(World.TINY);
  private final TestQueue queue = world.node().create("q");

  enum Harm {
    FLIP_FIRST_BYTE,
    FLIP_LAST_BYTE,
    TRUNCATE,
    EMPTY,
    DELETE,
    SWAP
  }

  @ParameterizedTest
  @EnumSource
  void aDamagedSegmentIsPassedOverFoundByCheckAndSetAsideByRepair(Harm harm) {
    queue.send(large("bad"));
    String key = world.keys("data/").get(0);
    queue.send(large("good"));
    inflict(harm, key);
    TestQueue reader = world.node().open("q");

    assertThat(reader.drain()).containsExactly("good");
    assertThat(reader.node().faults).singleElement().asString().contains(key);
    assertThat(reader.operate(AdminOperations::check).damage())
        .extracting(Damage::key)
        .containsExactly(key);

    assertThat(reader.operate(AdminOperations::repair))
        .extracting(Damage::messages)
        .containsExactly(1L);
    reader.gc();

    assertThat(reader.operate(AdminOperations::check).damage()).isEmpty();
    assertThat(reader.stats().isEmpty()).isTrue();
    assertThat(world.keys("data/")).isEqualTo(harm == Harm.DELETE ? List.of() : List.of(key));

    reader.operate(AdminOperations::purge);
    world.run(ofSeconds(2));
    assertThat(world.keys("data/")).isEmpty();
  }

  @Test
  void theIntactMessagesOfADamagedSegmentSurviveItsRepair() {
    queue.send(Stream.of("a", "b", "c").map(label -> label + " ".repeat(200)).toList());
    inflict(Harm.FLIP_LAST_BYTE, world.keys("data/").get(0));

    assertThat(queue.operate(AdminOperations::repair))
        .extracting(Damage::messages)
        .containsExactly(1L);

    assertThat(queue.drain()).containsExactly("a", "b");
  }

  @Test
  void aSegmentThatIsRestoredIsDeliveredWithNoAttemptSpent() {
    queue.send(large("a"));
    String key = world.keys("data/").get(0);
    byte[] backup = world.bytes(key);
    inflict(Harm.TRUNCATE, key);
    assertThat(queue.receive(1)).isEmpty();

    world.overwrite(key, backup);
    world.run(ofMinutes(6));

    assertThat(queue.receiveOne().attempt()).isEqualTo(1);
  }

  @Test
  void aDamagedPageEndsASweepAndAfterRepairWhatItMayHaveNamedIsKept() {
    queue.send(numbered(200));
    world.run(ofMinutes(1));
    queue.gc();
    String page =
        world.keys("data/").stream().filter(key -> key.endsWith(".page")).findFirst().orElseThrow();
    inflict(Harm.TRUNCATE, page);
    List<String> before = world.keys("data/");
    TestQueue admin = world.node().open("q");

    assertThatThrownBy(admin::gc)
        .isInstanceOf(DamagedObjectException.class)
        .hasMessageContaining(page);
    long lost = admin.operate(AdminOperations::repair).get(0).messages();
    admin.gc();

    assertThat(world.keys("data/")).containsAll(before);
    assertThat(admin.drain()).hasSize((int) (200 - lost)).doesNotHaveDuplicates();
  }

  @Test
  void aRepairGivesUpNothingForAPageThatWasUnfoldedAfterItsAudit() {
    queue.send(numbered(200));
    world.run(ofMinutes(1));
    queue.peek(); // This node now has every page in its cache.
    emptyEveryPage();
    TestQueue admin = world.node().open("q");
    Wire.Trap commit = admin.wire().once(COMMIT, RequestFault.REQUEST_HELD);
    CompletableFuture<List<Damage>> repair = admin.queue().admin().repair();
    commit.awaitSprung();

    List<ClaimedMessage> all = queue.receive(200);
    commit.release();

    assertThat(world.await(repair)).isNotEmpty().allMatch(damage -> damage.messages() == 0);
    assertThat(queue.settle(all, new Settle.Ack())).isNotEmpty().containsOnly(Settlement.APPLIED);
  }

  @Test
  void aRepairStopsBeforeItsListOutgrowsTheManifest() {
    int most = World.TINY.quarantined();
    numbered(most + 1).forEach(label -> queue.send(large(label)));
    world.run(ofMinutes(1));
    world.store().delete(world.keys("data/").stream().filter(k -> k.endsWith(".segment")).toList());

    assertThatThrownBy(() -> queue.operate(AdminOperations::repair))
        .hasMessageContaining("all that it can list");
    assertThat(world.manifest("q", 0).state().quarantine()).hasSize(most);
    assertThat(queue.stats().ready()).isEqualTo(1);
  }

  @Test
  void aRedriveOfAFifoQueueStopsAtDamage() {
    TestQueue old = world.node().create("old", QueueOptions.none().withFifo(true));
    old.send(Message.of("sound").withGroup("g"));
    old.send(Message.of(large("first")).withGroup("g"));
    String key = world.keys("data/old/").get(0);
    old.send(Message.of("second").withGroup("g"));
    inflict(Harm.TRUNCATE, key);

    assertThatThrownBy(() -> old.redrive(RedriveOptions.to("q"))).hasMessageContaining(key);
    assertThat(queue.drain()).containsExactly("sound");
  }

  @Test
  void aDamagedBlockOfDedupKeysIsReportedAndIsReadAgainAfterARestore() {
    List<Message> keyed = numbered(2).stream().map(m -> Message.of(m).withDedupKey(m)).toList();
    TestQueue lasting =
        world.node().create("d", QueueOptions.none().withDedupWindow(ofMinutes(60)));
    keyed.forEach(lasting::send);
    world.run(ofSeconds(5));
    String key =
        world.keys("data/d/").stream().filter(k -> k.endsWith(".keys")).findFirst().orElseThrow();
    byte[] backup = world.bytes(key);
    inflict(Harm.FLIP_LAST_BYTE, key);
    TestQueue sender = world.node().open("d");

    assertThatThrownBy(() -> sender.send(keyed.get(0))).hasMessageContaining(key);
    assertThat(sender.node().faults).singleElement().asString().contains(key);

    world.overwrite(key, backup);
    world.run(ofMinutes(6));
    assertThat(sender.send(keyed.get(0)).repeat()).isTrue();
  }

  @Test
  void damageAtTheFrontDoesNotHideTheAgeOfWhatIsBehindIt() {
    queue.send(large("bad"));
    inflict(Harm.DELETE, world.keys("data/").get(0));
    queue.send("good");
    world.run(ofMinutes(1));

    assertThat(queue.stats().oldestReadyAge().orElseThrow()).isGreaterThan(ofMinutes(1));
  }

  @Test
  void damagedPagesHideNoAgeAndTheirRepairReportsNoFault() {
    queue.send(numbered(200));
    world.run(ofMinutes(1));
    emptyEveryPage();
    TestQueue reader = world.node().open("q");
    long paged =
        world.manifest("q", 0).state().log().extents().stream()
            .filter(e -> e.level() > 0)
            .findFirst()
            .orElseThrow()
            .first();
    reader.settle(reader.receive((int) paged), new Settle.Ack());
    TestQueue admin = world.node().open("q");

    assertThat(reader.stats().oldestReadyAge()).isPresent();
    assertThat(admin.operate(AdminOperations::repair))
        .isNotEmpty()
        .allMatch(lost -> lost.messages() > 0);
    assertThat(admin.node().faults).isEmpty();
  }

  @Test
  void receivesGoPastADamagedPage() {
    queue.send(numbered(200));
    world.run(ofMinutes(1));
    emptyEveryPage();
    TestQueue reader = world.node().open("q");

    List<String> delivered = reader.drain();

    assertThat(delivered.size() + reader.stats().ready()).isEqualTo(200);
    assertThat(delivered).contains("m0", "m199");
    assertThat(reader.node().faults).isNotEmpty();
  }

  @Test
  void aDamagedManifestIsReportedAndLeftAlone() {
    inflict(Harm.FLIP_LAST_BYTE, "manifests/q/0.0");
    TestNode node = world.node();

    assertThatThrownBy(() -> node.create("q"))
        .isInstanceOf(DamagedObjectException.class)
        .hasMessageContaining("manifests/q/0.0");
    assertThat(node.wire.count(COMMIT)).isZero();
    assertThat(node.queues()).containsExactly("q");
  }

  @Test
  void aNewerFormatIsNotWrittenToAndNamesTheReleaseThatIsNeeded() {
    world.overwrite("manifests/q/0.0", World.newerManifest());

    assertThatThrownBy(() -> queue.send("a")).hasMessageContainingAll("version 9", "okuri 7.4");
    assertThatThrownBy(() -> queue.send("b")).isInstanceOf(UnsupportedFormatException.class);
    assertThat(world.bytes("manifests/q/0.0")).isEqualTo(World.newerManifest());
  }

  @Test
  void aForbiddenSegmentIsPassedOverReportedNeverRepairedAwayAndDeliveredOnceAllowed() {
    queue.send(large("archived"));
    String key = world.keys("data/").get(0);
    queue.send(large("good"));
    TestQueue reader = world.node().open("q");
    Wire.Trap denial =
        reader.wire().always(Wire.is(StorePort.Verb.GET, key), RequestFault.FORBIDDEN);

    assertThat(reader.drain()).containsExactly("good");
    assertThat(reader.node().faults).singleElement().asString().contains(key, "403");
    assertThat(reader.status().get("damage"))
        .contains(key, "Allow access")
        .doesNotContain("repair");
    assertThat(reader.operate(AdminOperations::repair)).isEmpty();
    reader.gc();

    denial.release();
    world.run(ofSeconds(10));
    ClaimedMessage archived = reader.receiveOne();
    assertThat(archived.text()).startsWith("archived");
    assertThat(archived.attempt()).isEqualTo(1);
  }

  @Test
  void aSegmentThatStaysForbiddenIsTriedLessAndLessOften() {
    queue.send(large("archived"));
    TestQueue reader = world.node().open("q");
    reader.wire().always(Wire.DOWNLOAD, RequestFault.FORBIDDEN);

    reader.worker(m -> TestWorker.OK).start();
    world.run(ofMinutes(60));

    assertThat(reader.wire().count(Wire.DOWNLOAD)).isBetween(10L, 25L);
  }

  @Test
  void aReceiveThatIsRefusedSegmentAfterSegmentFailsSoonAndTheNextGoesOn() {
    World large = new World();
    TestQueue sender = large.node().create("q");
    numbered(200).forEach(label -> sender.send(large(label)));
    Set<String> archived = Set.copyOf(large.keys("data/"));
    sender.send("new");
    TestQueue reader = large.node().open("q");
    reader.wire().always(request -> archived.contains(request.key()), RequestFault.FORBIDDEN);

    assertThatThrownBy(() -> reader.receive(1))
        .isInstanceOf(StoreException.class)
        .hasMessage("403");
    assertThat(reader.wire().count(COMMIT)).isLessThanOrEqualTo(6);

    TestWorker worker = reader.worker(m -> TestWorker.OK).start();
    large.run(ofMinutes(5));
    assertThat(TestQueue.labels(worker.started)).containsExactly("new");
    reader.wire().resetCounts();
    large.run(ofMinutes(60));
    assertThat(reader.wire().count(COMMIT)).isLessThan(60);
  }

  @Test
  void credentialsThatAllowNothingStillFailAReceive() {
    queue.send(large("a"));
    TestQueue reader = world.node().open("q");
    reader.wire().always(Wire.DOWNLOAD.or(Wire.POLL), RequestFault.FORBIDDEN);

    assertThatThrownBy(() -> reader.receive(1)).isInstanceOf(StoreException.class);
  }

  private void emptyEveryPage() {
    world.keys("data/").stream()
        .filter(key -> key.endsWith(".page"))
        .forEach(key -> inflict(Harm.EMPTY, key));
  }

  private void inflict(Harm harm, String key) {
    byte[] bytes = world.bytes(key);
    switch (harm) {
      case FLIP_FIRST_BYTE -> bytes[0] ^= 1;
      case FLIP_LAST_BYTE -> bytes[bytes.length - 1] ^= 1;
      case TRUNCATE -> bytes = Arrays.copyOf(bytes, bytes.length / 2);
      case EMPTY -> bytes = new byte[0];
      case SWAP ->
          bytes =
              world.bytes(
                  world.keys("data/").stream()
                      .filter(k -> !k.equals(key))
                      .findFirst()
                      .orElseThrow());
      case DELETE -> {
        world.store().delete(List.of(key));
        return;
      }
    }
    world.overwrite(key, bytes);
  }
}
