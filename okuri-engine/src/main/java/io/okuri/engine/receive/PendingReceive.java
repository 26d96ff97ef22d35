package io.okuri.engine.receive;

import io.okuri.engine.storage.ManifestStore;
import io.okuri.engine.transition.ClaimRequest;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;

/** One call of receive, from its start until it has an answer. */
final class PendingReceive {
  private final Supplier<ClaimRequest> request;
  private final CompletableFuture<List<ClaimedMessage>> result = new CompletableFuture<>();

  /** For each shard that has not yet been seen empty since the call began, when that was. */
  private final Map<ManifestStore, ManifestStore.Mark> unconfirmed = new HashMap<>();

  private boolean claiming;
  private boolean outOfTime;

  PendingReceive(Supplier<ClaimRequest> request, boolean outOfTime, List<ManifestStore> rings) {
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
