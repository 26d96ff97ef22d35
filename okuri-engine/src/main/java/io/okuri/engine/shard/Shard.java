package io.okuri.engine.shard;

import io.okuri.OkuriException;
import io.okuri.engine.format.Keys;
import io.okuri.engine.model.ObjectId;
import io.okuri.engine.model.ShardState;
import io.okuri.engine.port.Futures;
import io.okuri.engine.storage.Ring;
import io.okuri.engine.storage.Shelf;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/**
 * One node's hold on one shard of a queue's name. It outlives incarnations, as the manifest does.
 */
public final class Shard {
  private final NodeContext node;
  private final Keys keys;
  private final Ring ring;
  private final Shelf shelf;
  private final Committer committer;
  private final Housekeeper housekeeper;
  private final Collector collector;
  private Runnable onActivity = () -> {};

  public Shard(NodeContext node, Keys keys) {
    this.node = node;
    this.keys = keys;
    this.ring = new Ring(node.ports(), keys);
    this.shelf =
        new Shelf(
            node.ports(), keys, ring, node.cache(), node.uploads(), node.downloads(), this::report);
    this.committer = new Committer(node, ring, shelf, this::committed, this::congested);
    this.housekeeper = new Housekeeper(this);
    this.collector = new Collector(this);
  }

  public NodeContext node() {
    return node;
  }

  public Keys keys() {
    return keys;
  }

  public Ring ring() {
    return ring;
  }

  public Shelf shelf() {
    return shelf;
  }

  public Committer committer() {
    return committer;
  }

  public Collector collector() {
    return collector;
  }

  /** Sets the one task that looks for unfinished business whenever this node is using the shard. */
  public void onActivity(Runnable task) {
    onActivity = task;
  }

  /** Says that this node is writing or receiving, and so may finish what other nodes have left. */
  public void noteActivity() {
    onActivity.run();
  }

  /** Ends all lingering, and starts the last chores. */
  public void close() {
    committer.hurry();
    housekeeper.close();
  }

  void noteBulkSend() {
    housekeeper.noteBulkSend();
  }

  /** The state that the bucket has now. */
  public CompletableFuture<ShardState> current() {
    return ring.refresh().thenApply(fresh -> ring.state());
  }

  /** Tells the log and the listener of a fault that no caller will hear of. */
  public void report(RuntimeException fault) {
    node.listener()
        .onFault(
            keys.queue(),
            fault instanceof OkuriException known ? known : new OkuriException("" + fault, fault));
  }

  /** Runs work that nobody waits for, except the node when it closes. */
  public void inBackground(CompletableFuture<?> work) {
    node.errands().add(work);
    Futures.when(work, done -> {}, this::report);
  }

  /** The commit is durable, so a failure of what follows from it is not its callers'. */
  private void committed(List<ObjectId> dropped, boolean forCallers) {
    try {
      if (!dropped.isEmpty()) {
        inBackground(shelf.delete(dropped));
      }
      housekeeper.review(forCallers);
      collector.committed();
      noteActivity();
    } catch (RuntimeException | Error e) {
      report(Futures.unwrap(e));
    }
  }

  private void congested() {
    housekeeper.review(true);
    noteActivity();
  }
}
