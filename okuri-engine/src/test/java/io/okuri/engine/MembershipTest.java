package io.okuri.engine;

import static io.okuri.engine.world.Wire.COMMIT;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import io.okuri.OkuriOptions;
import io.okuri.QueueName;
import io.okuri.ReceiveOptions;
import io.okuri.engine.format.CoordinatorCodec;
import io.okuri.engine.manifest.CoordinatorRecord;
import io.okuri.engine.port.StorePort;
import io.okuri.engine.transition.ClaimRequest;
import io.okuri.engine.transport.PeerNetwork;
import io.okuri.engine.value.Bytes;
import io.okuri.engine.virtual.RequestFault;
import io.okuri.engine.virtual.VirtualNetwork;
import io.okuri.engine.wire.PeerCodec;
import io.okuri.engine.wire.PeerMessage;
import io.okuri.engine.world.TestNode;
import io.okuri.engine.world.TestQueue;
import io.okuri.engine.world.Wire;
import io.okuri.engine.world.World;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.function.Predicate;
import org.junit.jupiter.api.Test;

/** Who becomes the coordinator, whom it admits, and what nodes do when they cannot use it. */
class MembershipTest {
  private static final Predicate<StorePort.Request<?>> PEERS =
      Wire.is(StorePort.Verb.PUT, "peers/");

  private final World world = new World();
  private final TestNode leader = peer().join(true);

  @Test
  void aCoordinatorThatClosesIsFollowedAtOnce() {
    peer().join(true);
    TestQueue queue = peer().join(false).create("q");
    leader.close();
    assertThat(timeToSend(queue)).isLessThan(ofMillis(700));
    assertThat(queue.node().coordinators).containsExactly("node-1:7411", "node-2:7411");
    assertThat(queue.node().fallbacks).isZero();
  }

  @Test
  void oneThatClosesServesItsNodesUntilTheSuccessorHasAdmittedThem() {
    peer().join(true);
    TestQueue queue = peer().join(false).create("q");
    queue.node().wire.always(PEERS, RequestFault.UNAVAILABLE);

    leader.beginClose();
    List<Duration> sends = world.sendSteadily(List.of(queue), 10, ofSeconds(2));

    assertThat(record().address()).isEqualTo("node-2:7411");
    assertThat(queue.node().coordinators).containsExactly("node-1:7411");
    assertThat(sends).allMatch(send -> send.compareTo(ofMillis(500)) < 0);
    assertThat(queue.node().fallbacks).isZero();
  }

  @Test
  void oneThatHasNoSuccessorIsSoonLeftToClose() {
    TestQueue queue = peer().join(false).create("q");
    Duration before = world.elapsed();

    leader.close();

    assertThat(world.elapsed().minus(before)).isLessThan(ofSeconds(1));
    assertThat(timeToSend(queue)).isLessThan(ofMillis(700));
  }

  @Test
  void oneThatIsKilledIsReplaced() {
    peer().join(true);
    TestQueue queue = peer().join(false).create("q");
    leader.kill();
    assertThat(timeToSend(queue)).isLessThan(ofSeconds(2));
    assertThat(record().address()).isEqualTo("node-2:7411");
  }

  @Test
  void withNoListenerLeftTheBucketIsUsedUntilOneComes() {
    TestQueue queue = peer().join(false).create("q");
    leader.kill();
    assertThat(timeToSend(queue)).isLessThan(ofSeconds(2));
    world.run(ofMinutes(5));
    assertThat(queue.node().peerFaults)
        .singleElement()
        .asString()
        .contains("node-1:7411 cannot be reached");

    peer().join(true);
    world.run(ofSeconds(35));
    queue.send("b");
    assertThat(queue.node().forwards).isEqualTo(1);
  }

  @Test
  void aNodeThatAloneIsCutOffDoesNotKeepDeposing() {
    List<TestNode> others = List.of(leader, peer().join(true), peer().join(true));
    TestNode lonely = peer();
    others.forEach(
        other -> {
          world.cut(lonely, other);
          world.cut(other, lonely);
        });
    TestQueue queue = lonely.join(true).create("q");
    world.sendSteadily(List.of(queue), 1, ofMinutes(20));

    assertThat(record().term()).isBetween(3L, 9L);
    assertThat(record().name()).isNotEqualTo("node-4");
  }

  @Test
  void aNodeWhoseClockDiffersWritesDirectlyAndDeposesNobody() {
    TestQueue queue = peer().withClockOffBy(ofSeconds(5)).join(true).create("q");
    queue.send("a");
    world.run(ofMinutes(2));
    assertThat(queue.wire().count(COMMIT)).isEqualTo(2);
    assertThat(queue.wire().count(PEERS)).isZero();
    assertThat(queue.node().peerFaults).singleElement().asString().contains("clock");
  }

  @Test
  void aClockThatGoesWrongLaterIsNoticed() {
    TestNode node = peer().join(false);
    leader.withClockOffBy(ofMinutes(-10));
    world.run(ofSeconds(1));
    assertThat(node.peerFaults).singleElement().asString().contains("clock");
  }

  @Test
  void admissionCostsOnePutAndLeavesNothing() {
    assertThat(peer().join(false).wire.count(PEERS)).isEqualTo(1);
    assertThat(world.keys("peers/")).containsExactly(CoordinatorRecord.KEY);
  }

  @Test
  void aNodeThatCannotWriteIsToldWhy() {
    TestNode node = peer();
    node.wire.always(PEERS, RequestFault.FORBIDDEN);
    node.join(false);
    assertThat(node.coordinators).isEmpty();
    assertThat(node.peerFaults).singleElement().asString().contains("may write to the bucket");
  }

  @Test
  void aDamagedRecordIsReplaced() {
    world.overwrite(CoordinatorRecord.KEY, new byte[] {1, 2, 3});
    world.run(ofSeconds(11));
    assertThat(peer().join(false).coordinators).containsExactly("node-1:7411");
  }

  @Test
  void aStrangerIsRefusedWithoutARequest() {
    leader.wire.resetCounts();
    Client stranger = new Client().say(new PeerMessage.Hello(PeerMessage.VERSION, new UUID(1, 2)));
    assertThat(stranger.closed).isTrue();
    assertThat(stranger.heard).isEmpty();
    assertThat(leader.wire.count(Wire.ANY)).isZero();
  }

  @Test
  void readingTheSecretIsNotEnough() {
    Client reader = new Client().say(hello()).say(new PeerMessage.Proved());
    assertThat(reader.closed).isTrue();
    assertThat(reader.heard).last().isInstanceOf(PeerMessage.Declined.class);

    assertThat(new Client().say(hello()).say(new PeerMessage.Cancel(1)).closed)
        .as("a request before admission")
        .isTrue();
  }

  @Test
  void anotherVersionIsToldSo() {
    Client newer =
        new Client().say(new PeerMessage.Hello(PeerMessage.VERSION + 1, record().secret()));
    assertThat(newer.heard).singleElement().asString().contains("version");
  }

  @Test
  void pingsDoNotKeepAConnectionThatIsNeverProved() {
    Client lingerer = new Client().say(hello());
    for (int i = 0; i < 70; i++) {
      lingerer.say(new PeerMessage.Ping(World.START));
    }
    assertThat(lingerer.closed).isTrue();
  }

  @Test
  void aMalformedFrameClosesItsOwnConnectionAlone() {
    TestQueue queue = peer().join(false).create("q");
    Client garbler = admitted();
    garbler.connection.send(new byte[] {7, -1, -1});
    queue.send("a");
    assertThat(garbler.closed).isTrue();
    assertThat(queue.node().forwards).isEqualTo(1);
  }

  @Test
  void oneNodeCannotFillTheCoordinatorsMemory() {
    TestQueue queue = peer().join(false).create("q");
    Client greedy = admitted();
    ClaimRequest request =
        ClaimRequest.of(ReceiveOptions.upTo(1))
            .from(List.of(new ClaimRequest.Receiver(1, 0, Map.of())));
    List<Long> lineages = List.of(world.manifest("q", 0).history().lineage());
    for (int id = 1; id <= 9000; id++) {
      greedy.connection.send(
          PeerCodec.encode(
              new PeerMessage.Receive(
                  id, new QueueName("q"), 1, lineages, ofSeconds(20), request)));
    }
    queue.send("a");
    assertThat(greedy.heard)
        .filteredOn(PeerMessage.Declined.class::isInstance)
        .hasSizeBetween(1000, 2000);
    assertThat(queue.node().forwards).isEqualTo(1);
  }

  private Client admitted() {
    Client client = new Client().say(hello());
    world
        .store()
        .create(
            "peers/proofs/1_" + ((PeerMessage.Challenge) client.heard.get(0)).proof(),
            new byte[] {1});
    assertThat(client.say(new PeerMessage.Proved()).heard)
        .last()
        .isEqualTo(new PeerMessage.Welcome());
    return client;
  }

  private PeerMessage hello() {
    return new PeerMessage.Hello(PeerMessage.VERSION, record().secret());
  }

  private TestNode peer() {
    return world.peer(OkuriOptions.defaults());
  }

  private CoordinatorRecord record() {
    return CoordinatorCodec.decode(Bytes.wrap(world.bytes(CoordinatorRecord.KEY)));
  }

  private Duration timeToSend(TestQueue queue) {
    return world.sendSteadily(List.of(queue), 1, ofSeconds(1)).get(0);
  }

  /** Says to the coordinator whatever a test wants. */
  private final class Client implements PeerNetwork.Receiver {
    final List<PeerMessage> heard = new ArrayList<>();
    final PeerNetwork.Connection connection =
        world
            .network()
            .of(world.node().process())
            .connect(VirtualNetwork.addressOf(leader.process()), record().fingerprint(), this);
    boolean closed;

    Client say(PeerMessage message) {
      connection.send(PeerCodec.encode(message));
      world.run(ofMillis(200));
      return this;
    }

    @Override
    public void onFrame(byte[] frame) {
      heard.add(PeerCodec.decode(frame));
    }

    @Override
    public void onClosed(String reason) {
      closed = true;
    }
  }
}
