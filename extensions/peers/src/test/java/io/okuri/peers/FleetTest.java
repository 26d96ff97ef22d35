package io.okuri.peers;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.okuri.Delivery;
import io.okuri.Message;
import io.okuri.MessageQueue;
import io.okuri.Okuri;
import io.okuri.OkuriException;
import io.okuri.OkuriListener;
import io.okuri.OkuriOptions;
import io.okuri.PeerOptions;
import io.okuri.QueueName;
import io.okuri.QueueOptions;
import io.okuri.StoreException;
import io.okuri.fixtures.s3.MinioBucket;
import io.okuri.fixtures.s3.MinioExtension;
import io.okuri.local.MemoryStore;
import io.okuri.s3.S3Store;
import io.okuri.spi.ConditionalObjectStore;
import io.okuri.spi.StoreUrl;
import java.net.InetSocketAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import software.amazon.awssdk.auth.credentials.StaticCredentialsProvider;

/** Whole nodes, through the public API and real sockets. */
final class FleetTest extends NetworkTestBase {
  private static final String JOBS = "jobs";
  private static final PeerOptions LISTEN = PeerOptions.listenOn("127.0.0.1:0");
  private static final PeerOptions CONNECT = PeerOptions.connectOnly();

  /** A node, and what it has told its listener. */
  private final class Member implements OkuriListener {
    final CompletableFuture<Void> coordinates = new CompletableFuture<>();
    final CompletableFuture<Void> fellBack = new CompletableFuture<>();
    final CompletableFuture<String> fault = new CompletableFuture<>();
    final AtomicInteger forwards = new AtomicInteger();
    final Okuri node;

    Member(ConditionalObjectStore store, PeerOptions peers) {
      node =
          closing(Okuri.open(store, OkuriOptions.defaults().withPeers(peers).withListener(this)));
    }

    MessageQueue jobs() {
      return node.queue(JOBS);
    }

    /** Passes messages through the queue, which must be empty, until a coordinator has helped. */
    void workUntilForwarded() {
      for (int before = forwards.get(); forwards.get() == before; ) {
        var sent = jobs().send(Message.of("job"));
        Delivery delivery = jobs().receive(Duration.ofMinutes(1)).orElseThrow();
        assertThat(delivery.id()).isEqualTo(sent.id());
        jobs().ack(delivery.receipt());
      }
    }

    @Override
    public void onCoordinatorChange(String address, boolean thisNode) {
      if (thisNode) {
        coordinates.complete(null);
      }
    }

    @Override
    public void onPeerForward(QueueName queue) {
      forwards.incrementAndGet();
    }

    @Override
    public void onPeerFallback(QueueName queue) {
      fellBack.complete(null);
    }

    @Override
    public void onPeerFault(OkuriException failure) {
      fault.complete(failure.getMessage());
    }
  }

  private final MemoryStore bucket = new MemoryStore();

  @Test
  void aNodeGoesOnThroughASuccessorAndThenThroughTheBucket() throws Exception {
    Member first = coordinator(bucket, LISTEN);
    Member second = new Member(bucket, LISTEN);
    Member client = new Member(bucket, CONNECT);
    client.workUntilForwarded();

    first.node.close();
    second.coordinates.get();
    client.workUntilForwarded();

    second.node.close();
    client.jobs().send(Message.of("alone"));
    client.fellBack.get();
    assertThat(client.jobs().stats().ready()).isOne();
    assertThat(client.node.peerAddress()).isEmpty();
  }

  @Test
  void aStrangerThatKnowsAllThatTheBucketSaysIsRefused() throws Exception {
    Member coordinator = coordinator(bucket, LISTEN);
    Member client = new Member(bucket, CONNECT);
    client.workUntilForwarded();
    MemoryStore copy = new MemoryStore();
    for (String key : bucket.list("", null).keys()) {
      bucket.read(key).ifPresent(object -> copy.create(key, object.body()));
    }

    Member stranger = new Member(copy, CONNECT);
    stranger.jobs().send(Message.of("into its own copy"));

    assertThat(stranger.fault.get()).contains(coordinator.node.peerAddress().orElseThrow());
    assertThat(stranger.forwards).hasValue(0);
    assertThat(coordinator.jobs().stats().isEmpty()).isTrue();
    client.workUntilForwarded();
  }

  @Test
  @ExtendWith(MinioExtension.class)
  void credentialsThatOnlyReadCanNeitherSendNorClaim(MinioBucket minio) throws Exception {
    Member coordinator = coordinator(store(minio), LISTEN);
    Member writer = new Member(store(minio), CONNECT);
    writer.workUntilForwarded();
    writer.jobs().send(Message.of("not for the reader"));
    String policy =
        """
        {"Version": "2012-10-17", "Statement": [{"Effect": "Allow",
          "Action": ["s3:GetObject", "s3:ListBucket"], "Resource": ["arn:aws:s3:::*"]}]}""";

    Member reader = new Member(store(minio.restrictedTo(policy)), CONNECT);
    MessageQueue jobs = reader.jobs();

    assertThatThrownBy(() -> jobs.send(Message.of("no")))
        .isInstanceOfSatisfying(
            StoreException.class,
            e -> assertThat(e.kind()).isEqualTo(StoreException.Kind.FORBIDDEN));
    assertThatThrownBy(() -> jobs.receive(Duration.ofMinutes(1)))
        .isInstanceOf(StoreException.class);
    assertThat(reader.forwards).hasValue(0);
    assertThat(coordinator.jobs().stats().ready()).isOne();
    assertThat(coordinator.jobs().stats().inFlight()).isZero();
  }

  @Test
  void aClosedAdvertisedPortCostsAWarningAndNoSend() throws Exception {
    Socket holder = closing(new Socket());
    holder.bind(new InetSocketAddress(TestNode.loopback(), 0));

    assertSendsDespite(holder.getLocalPort());
  }

  @Test
  void aSilentAdvertisedPortCostsAWarningAndNoSend() throws Exception {
    assertSendsDespite(closing(new ServerSocket(0, 50, TestNode.loopback())).getLocalPort());
  }

  @Test
  void aQueueOfFormat1IsWrittenDirectlyAndSaysSo() throws Exception {
    Member coordinator = coordinator(bucket, LISTEN);
    coordinator.node.openOrCreate("old", QueueOptions.none().withFormat(1));
    Member client = new Member(bucket, CONNECT);

    client.node.queue("old").send(Message.of("job"));

    assertThat(client.fault.get()).contains("old", "upgrade");
    assertThat(client.forwards).hasValue(0);
    assertThat(coordinator.node.queue("old").stats().ready()).isOne();
  }

  private void assertSendsDespite(int advertisedPort) throws Exception {
    String advertised = "127.0.0.1:" + advertisedPort;
    Member coordinator = coordinator(bucket, LISTEN.withAdvertisedAddress(advertised));
    Member client = new Member(bucket, CONNECT);

    client.jobs().send(Message.of("job"));

    assertThat(client.fault.get()).contains(advertised);
    client.fellBack.get();
    assertThat(coordinator.jobs().stats().ready()).isOne();
  }

  private Member coordinator(ConditionalObjectStore store, PeerOptions peers) throws Exception {
    Member member = new Member(store, peers);
    member.node.openOrCreate(JOBS);
    member.coordinates.get();
    return member;
  }

  private ConditionalObjectStore store(MinioBucket minio) {
    return closing(
        S3Store.builder(StoreUrl.parse(minio.storeUrl("prod")))
            .credentials(StaticCredentialsProvider.create(minio.credentials()))
            .build());
  }
}
