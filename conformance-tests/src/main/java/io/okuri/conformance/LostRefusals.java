package io.okuri.conformance;

import io.okuri.StoreException;
import io.okuri.conformance.FaultProxy.Loss;
import io.okuri.spi.StoredObject;
import io.okuri.spi.Version;
import io.okuri.spi.WriteResult;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * What a client says of a write whose condition is false, when the refusal is lost. Nothing in the
 * store shows which of a write's replies is the refusal. So one write loses its first reply, the
 * next its second, and so on until a write has too few to lose one.
 */
final class LostRefusals {
  private static final int MAX_REPLIES = 8;

  private final RuleContext context;
  private final FaultProxy proxy;
  private final RetryingClient client;

  LostRefusals(RuleContext context, FaultProxy proxy, RetryingClient client) {
    this.context = context;
    this.proxy = proxy;
    this.client = client;
  }

  /** Each write has a key of its own, so that their waits for the write interval overlap. */
  void neverApplied() {
    RetryingClient direct = context.client(0);
    List<ConditionalWrite> creates = new ArrayList<>();
    List<ConditionalWrite> replaces = new ArrayList<>();
    for (int i = 1; i <= MAX_REPLIES; i++) {
      direct.create("taken-" + i);
      creates.add(ConditionalWrite.create("taken-" + i, SampleBodies.small()));
      Version first = direct.create("stale-" + i).version();
      replaces.add(ConditionalWrite.replace("stale-" + i, first, SampleBodies.small()));
    }
    for (ConditionalWrite stale : replaces) {
      direct.apply(new ConditionalWrite(stale.key(), stale.expected(), SampleBodies.small()));
    }
    loseEachReply(creates);
    loseEachReply(replaces);
  }

  private void loseEachReply(List<ConditionalWrite> writes) {
    for (int spared = 0; spared < writes.size(); spared++) {
      if (!losesAReply(writes.get(spared), spared)) {
        return;
      }
    }
  }

  private boolean losesAReply(ConditionalWrite write, int spared) {
    client.awaitTurn(write.key());
    proxy.dropRepliesWhen(() -> false, Loss.HANG_UP);
    client.read(write.key()); // Reconnects, so that a handshake's replies are not counted.
    AtomicInteger replies = new AtomicInteger();
    proxy.dropRepliesWhen(() -> replies.getAndIncrement() == spared, Loss.HANG_UP);
    if (isApplied(write)) {
      requireLanded(write);
    }
    return replies.get() > spared;
  }

  /** To throw is truthful here, since the write has not landed and never will. */
  private boolean isApplied(ConditionalWrite write) {
    try {
      return client.sendNow(write) instanceof WriteResult.Applied;
    } catch (StoreException e) {
      return false;
    }
  }

  /** A server that ignores conditions does apply the write, and fails other rules for that. */
  private void requireLanded(ConditionalWrite write) {
    if (!(context.client(0).read(write.key()) instanceof StoredObject found
        && Arrays.equals(found.body(), write.body()))) {
      throw context.violation(
          write.key(),
          "WriteResult.Unknown for a write whose reply was lost, since it may have been refused",
          "applied, though its condition was false and the key does not have its body");
    }
  }
}
