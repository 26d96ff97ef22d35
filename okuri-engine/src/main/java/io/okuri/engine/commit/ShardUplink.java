package io.okuri.engine.commit;

import io.okuri.OkuriException;
import io.okuri.engine.context.NodeContext;
import io.okuri.engine.context.Uplink;
import io.okuri.engine.format.ShardKeys;
import io.okuri.engine.hold.CancelMarks;
import io.okuri.engine.manifest.ManifestState;
import io.okuri.engine.port.EventLoop;
import io.okuri.engine.port.Futures;
import io.okuri.engine.port.MonotonicTime;
import io.okuri.engine.storage.ManifestStore;
import io.okuri.engine.transition.ApplyOnce;
import io.okuri.engine.value.Formats;
import io.okuri.engine.wire.Forward;
import io.okuri.engine.wire.PeerMessage;
import io.okuri.engine.wire.ShardNews;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;

/** One shard's side of the link to the coordinator: whether to use it, and what it last said. */
public final class ShardUplink {
  /** How long a shard is left out after the coordinator has declined something of it. */
  private static final Duration REST = Duration.ofSeconds(10);

  private final NodeContext node;
  private final EventLoop loop;
  private final Uplink uplink;
  private final ManifestStore manifests;
  private final long writer;
  private long number;
  private long knownToken;
  private ShardNews news = ShardNews.of(ManifestState.INITIAL);
  private MonotonicTime heardAt;
  private MonotonicTime restingUntil;
  private long restingConnection;

  /** {@code writer} is what this node is called in the shard's manifest. */
  public ShardUplink(NodeContext node, ManifestStore manifests, long writer) {
    this.node = node;
    this.loop = node.loop();
    this.uplink = node.uplink();
    this.manifests = manifests;
    this.writer = writer;
    this.restingUntil = loop.now();
    this.heardAt = restingUntil;
  }

  /** The cancel marks in the known manifest, and those that the coordinator last told of. */
  public CancelMarks cancelled() {
    CancelMarks read = manifests.state().jobs().cancelled();
    return news.cancelled().isEmpty() ? read : read.plus(news.cancelled().byToken());
  }

  /** Where this shard's operations go now. */
  public Uplink.Route route() {
    Uplink.Route route = uplink.route();
    boolean forwardable =
        Formats.hasV2(manifests.state().settings()) && !isResting() && !manifests.isUnsafe();
    return forwardable || route == Uplink.Route.DIRECT ? route : Uplink.Route.FALLBACK;
  }

  /** Takes in what the coordinator says of the shard. */
  public void hear(ShardNews news) {
    knownToken = Math.max(knownToken, news.nextToken());
    heardAt = loop.now();
    this.news = news;
    if (news.outdates(manifests.state())) {
      Futures.whenDone(manifests.refresh(), () -> {}); // If this fails, the next reply tries again.
    }
  }

  /** When this node last knew the shard to be as it is, from the bucket or the coordinator. */
  public MonotonicTime knownAt() {
    return heardAt.max(manifests.confirmedAt());
  }

  /** Has the coordinator say how the shard stands, as of no longer ago than {@code age}. */
  public CompletableFuture<Void> hearNews(Duration age) {
    CompletableFuture<Void> heard = new CompletableFuture<>();
    // A forward of nothing, which leaves no doubt if it goes unanswered.
    ask(new Forward(nextId(), List.of()), age, reply -> heard.complete(null));
    return heard;
  }

  /** Goes to the bucket for a while, where the call will meet the cause for itself if it has to. */
  public void declined(PeerMessage.Declined reply) {
    if (reply.unknown()) {
      uplink.giveUp("it could not finish a commit: " + reply.reason());
    } else if (!isResting()) {
      restingConnection = uplink.connection();
      restingUntil = loop.now().plus(REST);
      node.listener()
          .onPeerFault(
              new OkuriException(
                  "the coordinator declined a request for %s, so this node writes directly: %s"
                      .formatted(manifests.keys(), reply.reason())));
    }
  }

  void ask(Forward forward, Duration linger, Consumer<Optional<PeerMessage.Reply>> onEnd) {
    long id = uplink.newId();
    ShardKeys keys = manifests.keys();
    EventLoop.Timer stall =
        loop.at(loop.now().plus(linger).plus(uplink.patience()), () -> uplink.giveUpOn(id));
    Futures.when(
        uplink.ask(
            id,
            new PeerMessage.Commit(
                id, keys.queue(), keys.shard(), manifests.lineage(), linger, forward)),
        reply -> {
          stall.cancel();
          if (reply.orElse(null) instanceof PeerMessage.Committed committed) {
            hear(committed.news());
          } else if (reply.orElse(null) instanceof PeerMessage.Declined declined) {
            declined(declined);
          }
          onEnd.accept(reply);
        },
        never -> {});
  }

  ApplyOnce.Id nextId() {
    knownToken = Math.max(knownToken, manifests.state().nextToken());
    return new ApplyOnce.Id(
        manifests.state().definition().incarnation(),
        writer,
        ++number,
        knownToken,
        node.options().name().orElse(""));
  }

  private boolean isResting() {
    return restingConnection == uplink.connection() && !loop.hasPassed(restingUntil);
  }
}
