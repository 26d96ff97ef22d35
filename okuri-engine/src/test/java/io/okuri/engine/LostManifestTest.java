package io.okuri.engine;

import static io.okuri.engine.world.TestQueue.labels;
import static io.okuri.engine.world.TestQueue.large;
import static io.okuri.engine.world.TestQueue.numbered;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.okuri.Damage;
import io.okuri.DamagedObjectException;
import io.okuri.Finding;
import io.okuri.Message;
import io.okuri.QueueNotFoundException;
import io.okuri.QueueOptions;
import io.okuri.SettingsConflictException;
import io.okuri.Settlement;
import io.okuri.UnsafeStoreException;
import io.okuri.UnsupportedFormatException;
import io.okuri.engine.port.StorePort;
import io.okuri.engine.queue.AdminOperations;
import io.okuri.engine.receive.ClaimedMessage;
import io.okuri.engine.transition.Settle;
import io.okuri.engine.virtual.RequestFault;
import io.okuri.engine.world.TestNode;
import io.okuri.engine.world.TestQueue;
import io.okuri.engine.world.Wire;
import io.okuri.engine.world.World;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** A lost or ruined manifest costs nothing until an operator chooses what it may cost. */
class LostManifestTest {
  private static final QueueOptions FIFO = QueueOptions.none().withFifo(true);
  private static final String ROOT = "manifests/q/0.0";

  private final World world = new World();

  @Test
  void thirtyThousandMessagesSurviveCreateGcAndARestore() {
    TestQueue running = world.node().create("q");
    running.send(numbered(30_000));
    byte[] backup = world.bytes(ROOT);
    lose(ROOT);
    List<String> left = world.keys("");

    assertDamaged(() -> world.node().create("q"), ROOT);
    assertDamaged(() -> world.node().open("q"), ROOT);
    assertThatThrownBy(running::gc)
        .isInstanceOf(UnsafeStoreException.class)
        .hasMessageContaining("okuri repair q");
    world.run(ofMinutes(20));

    assertThat(world.keys("")).isEqualTo(left);
    world.overwrite(ROOT, backup);
    assertThat(world.node().open("q").drain()).isEqualTo(numbered(30_000));
  }

  @ParameterizedTest
  @ValueSource(booleans = {false, true})
  void aBulkSendIsSalvagedWholeWithNoBackup(boolean truncated) {
    TestQueue sender = world.node().create("q");
    sender.send(numbered(30_000).subList(0, 500));
    sender.send(numbered(30_000).subList(500, 29_900));
    world.run(ofSeconds(1));
    sender.send(numbered(30_000).subList(29_900, 30_000));
    sender.node().close();
    if (truncated) {
      world.overwrite(ROOT, new byte[0]);
    } else {
      lose(ROOT);
    }
    assertDamaged(() -> world.node().open("q"), ROOT);

    List<Finding> findings = world.node().salvage("q");

    assertThat(findings)
        .extracting(Finding::subject)
        .contains("settings", "acks", "order", "small batches");
    assertThat(findings).extracting(Finding::detail).contains("recovered 30000");
    TestQueue queue = world.node().open("q");
    assertThat(queue.drain()).isEqualTo(numbered(30_000));
    world.run(ofMinutes(10));
    queue.gc();
    assertThat(world.keys("data/")).isEmpty();
    assertThat(queue.status()).containsOnlyKeys("messages");
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 1, 2})
  void anyShardsLossIsDamageAndItsSalvageKeepsTheSettingsAndTheOthersAcks(int shard) {
    QueueOptions options = FIFO.withShards(3).withMaxAttempts(4);
    TestQueue queue = world.node().create("q", options);
    numbered(30).forEach(label -> queue.send(Message.of(large(label)).withGroup(label)));
    List<ClaimedMessage> acked = queue.receive(1);
    queue.settle(acked, new Settle.Ack());
    world.run(ofSeconds(1));
    lose("manifests/q/" + shard + ".0");

    assertDamaged(() -> world.node().create("q", options), "manifests/q/" + shard + ".0");
    assertThat(world.node().salvage("q")).extracting(Finding::subject).doesNotContain("settings");

    assertThat(world.node().create("q", options).drain())
        .hasSize(29)
        .doesNotContainAnyElementsOf(labels(acked));
  }

  @Test
  void aShardThatHadOnlyItsManifestIsMissedToo() {
    world.node().create("q", QueueOptions.none().withShards(2));
    lose("manifests/q/1.0");

    assertDamaged(() -> world.node().open("q"), "manifests/q/1.0");
    world.node().salvage("q");

    assertThat(world.node().open("q").drain()).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({"9, 0", "9, 4", "9, 8", "40, 0", "40, 8", "40, 9", "40, 15"})
  void aLostSlotOfARingIsNeverWrittenOverAndIsSalvaged(int commits, int slot) {
    TestQueue queue = ringNode().create("q");
    numbered(commits).forEach(label -> queue.send(large(label)));
    queue.node().kill();
    String key = "manifests/q/0." + slot;
    lose(key);

    Throwable met =
        catchThrowable(
            () -> {
              TestQueue again = ringNode().create("q");
              assertThat(again.operate(AdminOperations::check).damage())
                  .extracting(Damage::key)
                  .containsExactly(key);
              Stream.generate(again::gc).limit(20).forEach(deleted -> assertThat(deleted).isZero());
            });

    assertThat(met).isInstanceOf(DamagedObjectException.class).hasMessageContaining(key);
    ringNode().salvage("q");
    assertThat(ringNode().open("q").drain()).isEqualTo(numbered(commits));
  }

  @Test
  void aSalvageKeepsIdsGroupsAndOrderAndTheSmallBatchesOfARuinedManifest() {
    TestQueue queue = world.node().create("q", FIFO);
    List<UUID> ids =
        Stream.of("a", large("b"), "c", large("d"), "e")
            .map(body -> queue.send(Message.of(body).withGroup("g")).id())
            .toList();
    byte[] bytes = world.bytes(ROOT);
    world.overwrite(ROOT, Arrays.copyOf(bytes, bytes.length - 3));

    world.node().salvage("q");

    List<ClaimedMessage> all = world.node().create("q", FIFO).receive(10);
    assertThat(all).extracting(ClaimedMessage::id).isEqualTo(ids);
    assertThat(all).allMatch(message -> message.group().equals(Optional.of("g")));
  }

  @Test
  void aSalvageDoesNotTakeTenantsForFifoGroups() {
    world.node().create("q").send(Message.of(large("a")).withTenant("acme").withPriority(1));
    lose(ROOT);

    world.node().salvage("q");

    ClaimedMessage message = world.node().open("q").receiveOne();
    assertThat(message.sequence()).isEmpty();
    assertThat(message.tenant()).contains("acme");
    assertThat(message.priority()).isEqualTo(1);
  }

  @Test
  void aSalvageKeepsADelayAndMakesOldReceiptsStale() {
    TestQueue queue = world.node().create("q");
    queue.send(large("now"));
    queue.send(Message.of(large("later")).withDelay(ofHours(1)));
    ClaimedMessage old = queue.receiveOne();
    lose(ROOT);

    world.node().salvage("q");

    TestQueue salvaged = world.node().open("q");
    assertThat(labels(salvaged.receive(10))).containsExactly("now");
    assertThat(salvaged.ack(old)).isEqualTo(Settlement.STALE);
    world.run(ofHours(1));
    assertThat(salvaged.drain()).contains("later");
  }

  @Test
  void aSalvageKeepsWhatItCannotReadAndSaysSo() {
    TestQueue queue = world.node().create("q");
    queue.send(large("bad"));
    String bad = world.keys("data/").get(0);
    queue.send(large("good"));
    world.overwrite(bad, new byte[9]);
    lose(ROOT);

    assertThat(world.node().salvage("q")).extracting(Finding::subject).contains("damage");

    TestQueue salvaged = world.node().open("q");
    assertThat(salvaged.drain()).containsExactly("good");
    salvaged.gc();
    assertThat(world.keys("data/")).contains(bad);
  }

  @Test
  void aSalvageThatIsBrokenOffShowsInStatusLosesNothingToASweepAndGoesOn() {
    world.node().create("q").send(numbered(20_000));
    lose(ROOT);
    TestNode first = world.node();
    Wire.Trap firstDelete =
        first.wire.once(
            Wire.DELETE.and(r -> r.key().endsWith(".segment")), RequestFault.REQUEST_HELD);
    CompletableFuture<?> unfinished = first.startSalvage("q", QueueOptions.none());
    firstDelete.awaitSprung();
    first.kill();
    TestQueue queue = world.node().open("q");
    queue.gc();

    assertThat(unfinished).isNotDone();
    assertThat(queue.status()).containsKey("salvage");
    assertThat(queue.operate(AdminOperations::check).damage())
        .singleElement()
        .asString()
        .contains("not all back");
    world.node().salvage("q");
    assertThat(queue.drain()).hasSize(20_000).doesNotHaveDuplicates();
  }

  @Test
  void settingsThatNoManifestTellsComeFromTheOperatorUnlessTheObjectsContradictThem() {
    world.node().create("q").send(large("a"));
    lose(ROOT);

    assertThatThrownBy(() -> world.await(world.node().startSalvage("q", FIFO)))
        .isInstanceOf(SettingsConflictException.class);
    assertThat(world.keys("manifests/")).isEmpty();
    QueueOptions asBefore = QueueOptions.none().withShards(4).withMaxAttempts(2);
    world.await(world.node().startSalvage("q", asBefore));

    assertThat(world.node().create("q", asBefore).drain()).containsExactly("a");
  }

  @Test
  void aSalvageOfASoundBusyQueueOrOfNoneWritesNothing() {
    TestQueue busy = ringNode().create("q", QueueOptions.none().withShards(2));
    TestNode admin = ringNode();

    for (int round = 0; round < 10; round++) {
      CompletableFuture<List<Finding>> salvage = admin.startSalvage("q", QueueOptions.none());
      world.sendSteadily(List.of(busy), 50, ofSeconds(1));
      assertThat(world.await(salvage)).isEmpty();
    }

    assertThatThrownBy(() -> admin.salvage("typo")).isInstanceOf(QueueNotFoundException.class);
    assertThat(admin.wire.count(Wire.is(StorePort.Verb.PUT, ""))).isZero();
  }

  @Test
  void aManifestOfANewerFormatIsNotTakenForRuined() {
    world.node().create("q").send(large("a"));
    world.overwrite(ROOT, World.newerManifest());

    assertThatThrownBy(() -> world.node().salvage("q"))
        .isInstanceOf(UnsupportedFormatException.class);
    assertThatThrownBy(() -> world.node().delete("q"))
        .isInstanceOf(UnsupportedFormatException.class);
    assertThat(world.bytes(ROOT)).isEqualTo(World.newerManifest());
  }

  @Test
  void aDeleteKnowinglyDiscardsWhatIsLeftAndFreesTheName() {
    TestQueue queue = world.node().create("q", FIFO.withShards(3));
    numbered(9).forEach(label -> queue.send(Message.of(large(label)).withGroup(label)));
    world.store().delete(world.keys("manifests/"));

    world.node().delete("q");

    assertThat(world.keys("data/")).isEmpty();
    assertThat(world.node().create("q").drain()).isEmpty();
  }

  @Test
  void deadLettersDoNotCreateTheirQueueOverItsLostManifest() {
    world.node().create("q-dlq").send(large("old"));
    lose("manifests/q-dlq/0.0");
    TestQueue queue = world.node().create("q");
    queue.send("new");

    queue.settle(queue.receiveOne(), new Settle.DeadLetterNow("no"));
    world.run(ofMinutes(20));

    assertThat(world.keys("manifests/q-dlq/")).isEmpty();
    assertThat(queue.status()).containsKey("stuck move");
  }

  @Test
  void aRingThatHasOnlyLostASupersededSlotKeepsItsAcks() {
    TestQueue queue = ringNode().create("q");
    queue.send(numbered(5000));
    for (int round = 0; round < 20; round++) {
      queue.settle(queue.receive(200), new Settle.Ack());
    }
    lose("manifests/q/0." + (world.manifest("q", 0).sequence() - 3) % 16);

    assertThat(ringNode().salvage("q")).extracting(Finding::subject).containsExactly("manifest");

    assertThat(ringNode().open("q").drain()).isEqualTo(numbered(5000).subList(4000, 5000));
  }

  @Test
  void aRestoreAfterASalvageSweepsNothingAwayFromASecondOne() {
    TestQueue queue = world.node().create("q");
    numbered(5).forEach(label -> queue.send(large(label)));
    byte[] backup = world.bytes(ROOT);
    lose(ROOT);
    world.node().salvage("q");

    world.overwrite(ROOT, backup);
    TestQueue restored = world.node().open("q");
    restored.gc();
    restored.gc();
    lose(ROOT);
    world.node().salvage("q");

    assertThat(world.node().open("q").drain()).isEqualTo(numbered(5));
  }

  @Test
  void anArchivedSegmentHoldsUpNoOtherAndIsSalvagedOnceItCanBeRead() {
    TestQueue queue = world.node().create("q");
    queue.send(large("archived"));
    String archived = world.keys("data/").get(0);
    queue.send(large("sound"));
    lose(ROOT);
    TestNode admin = world.node();
    admin.wire.always(Wire.is(StorePort.Verb.GET, archived), RequestFault.FORBIDDEN);

    assertThatThrownBy(() -> admin.salvage("q")).hasMessageContainingAll("unfinished", "403");

    TestQueue salvaged = world.node().open("q");
    assertThat(salvaged.drain()).containsExactly("sound");
    salvaged.gc();
    world.node().salvage("q");
    assertThat(salvaged.drain()).containsExactly("archived");
  }

  private TestNode ringNode() {
    TestNode node = world.node();
    node.wire.declareWriteInterval(ofSeconds(1));
    return node;
  }

  private void lose(String key) {
    world.store().delete(List.of(key));
  }

  private static void assertDamaged(Runnable call, String key) {
    assertThatThrownBy(call::run)
        .isInstanceOf(DamagedObjectException.class)
        .hasMessageContainingAll(key, "Restore", "okuri repair q --yes", "okuri delete q --yes");
  }
}
