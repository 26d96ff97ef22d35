package io.okuri.engine.receive;

import io.okuri.engine.port.MonotonicTime;
import io.okuri.engine.storage.ManifestStore;
import io.okuri.engine.transition.ClaimGrant;
import io.okuri.engine.transition.ClaimRequest;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;

/** One call of receive, from its start until it has an answer. */
final class PendingReceive {
  private final Supplier<ClaimRequest> request;
  private final CompletableFuture<List<ClaimedMessage>> result = new CompletableFuture<>();

  /** For each shard that has not yet been seen empty since the call began, when that was. */
  private final Map<ManifestStore, ManifestStore.Mark> unconfirmed = new HashMap<>();

  private final MonotonicTime waitEnd;
  private final Optional<GrantRelay> relay;
  private boolean relayed;
  private boolean claiming;
  private boolean outOfTime;

  /** With a {@code relay} it is another node's, and its result is always empty. */
  PendingReceive(
      Supplier<ClaimRequest> request,
      MonotonicTime waitEnd,
      boolean outOfTime,
      Optional<GrantRelay> relay,
      List<ManifestStore> rings) {
    this.waitEnd = waitEnd;
    this.relay = relay;
    this.request = request;
    this.outOfTime = outOfTime;
    rings.forEach(manifests -> unconfirmed.put(manifests, manifests.mark()));
  }

  ClaimRequest request() {
    return request.get();
  }

  CompletableFuture<List<ClaimedMessage>> result() {
    return result;
  }

  MonotonicTime waitEnd() {
    return waitEnd;
  }

  boolean isOwn() {
    return relay.isEmpty();
  }

  /** Reads what this node's committer has claimed for it, or passes that on. */
  CompletableFuture<List<ClaimedMessage>> take(ShardConsumer from, List<ClaimGrant> grants) {
    if (relay.isEmpty() || grants.isEmpty()) {
      return from.read(grants, List.of());
    }
    relayed = true;
    return relay.get().relay(from, grants).thenApply(sent -> List.of());
  }

  boolean isRelayed() {
    return relayed;
  }

  /** Answers the caller, or gives the messages back if it has gone. */
  void deliver(ShardConsumer from, List<ClaimedMessage> messages) {
    if (!result.complete(messages)) {
      from.release(messages.stream().map(ClaimedMessage::decodedReceipt).toList());
    }
  }

  boolean isIdle() {
    return !claiming && !result.isDone();
  }

  void setClaiming(boolean claiming) {
    this.claiming = claiming;
  }

  boolean isOutOfTime() {
    return outOfTime;
  }

  void runOutOfTime() {
    outOfTime = true;
  }

  /** Whether only a read of this shard stands between the caller and an answer. */
  boolean isHeldUpBy(ManifestStore manifests) {
    return outOfTime && isIdle() && unconfirmed.containsKey(manifests);
  }

  /** Notes that a manifest as fresh as {@code confirmed} had nothing for this call. */
  void sawEmpty(ManifestStore manifests, ManifestStore.Mark confirmed) {
    unconfirmed.computeIfPresent(manifests, (r, began) -> confirmed.isAfter(began) ? null : began);
    giveUpIfDone();
  }

  void giveUpIfDone() {
    if (outOfTime && isIdle() && unconfirmed.isEmpty()) {
      result.complete(List.of());
    }
  }
}
