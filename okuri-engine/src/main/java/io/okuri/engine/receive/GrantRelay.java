package io.okuri.engine.receive;

import io.okuri.engine.transition.ClaimGrant;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** Passes a committed claim on to the node that asked for it. */
@FunctionalInterface
public interface GrantRelay {
  /** Called in the order of a shard's tokens. Completes once the claim is sent or given back. */
  CompletableFuture<Void> relay(ShardConsumer from, List<ClaimGrant> grants);
}
