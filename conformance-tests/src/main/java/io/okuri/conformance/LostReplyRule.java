package io.okuri.conformance;

import io.okuri.StoreException;
import io.okuri.conformance.FaultProxy.Loss;
import io.okuri.spi.StoredObject;
import io.okuri.spi.WriteResult;
import java.time.Duration;
import java.util.Arrays;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;

/**
 * What a client says of a write that landed and lost its reply. A write may take several round
 * trips, so the proxy holds each reply while another client looks, and drops the first that follows
 * the landing. {@link LostRefusals} covers the writes that do not land.
 *
 * <p>A server may block that look until the write is whole, as MinIO does after {@code 100
 * Continue}. So a reply is held for only so long. If that lets the last one through, the rule
 * starts over with more patience.
 */
final class LostReplyRule {
  private static final Duration FIRST_PATIENCE = Duration.ofMillis(500);
  private static final int TRIES = 5;

  private final RuleContext context;
  private final FaultProxy proxy;
  private final RetryingClient client;
  private final Loss loss;
  private final String key;
  private final Duration patience;

  private LostReplyRule(
      RuleContext context, FaultProxy proxy, RetryingClient client, Loss loss, int attempt) {
    this.context = context;
    this.proxy = proxy;
    this.client = client;
    this.loss = loss;
    this.key = (loss == Loss.HANG_UP ? "key-" : "error-") + (attempt + 1);
    this.patience = FIRST_PATIENCE.multipliedBy(1L << attempt);
  }

  static void neverMisreported(RuleContext context) {
    try (FaultProxy proxy = context.startProxy()) {
      RetryingClient client = context.newClient(proxy);
      try {
        neverThrown(context, proxy, client, Loss.HANG_UP);
        if (proxy.carriedHttp()) {
          neverThrown(context, proxy, client, Loss.SERVER_ERROR);
        }
        new LostRefusals(context, proxy, client).neverApplied();
      } finally {
        client.store().close();
      }
    }
  }

  private static void neverThrown(
      RuleContext context, FaultProxy proxy, RetryingClient client, Loss loss) {
    for (int attempt = 0; attempt < TRIES; attempt++) {
      if (new LostReplyRule(context, proxy, client, loss, attempt).losesBoth()) {
        return;
      }
    }
    throw new Inconclusive(
        "each write was answered, and no reply to it was lost. Does the client use the endpoint that"
            + " it is given?");
  }

  private boolean losesBoth() {
    return lose(ConditionalWrite.create(key, SampleBodies.small()))
        .flatMap(
            first -> lose(ConditionalWrite.replace(key, first.version(), SampleBodies.small())))
        .isPresent();
  }

  /** What the write stored, or nothing if its reply got through. */
  private Optional<StoredObject> lose(ConditionalWrite write) {
    CompletableFuture<StoredObject> landed = new CompletableFuture<>();
    proxy.dropRepliesWhen(() -> !landed.isDone() && hasJustLanded(write, landed), loss);
    WriteResult result = Retries.of(() -> send(write, landed));
    if (!landed.isDone()) {
      return Optional.empty();
    }
    StoredObject stored = await(landed);
    if (result instanceof WriteResult.Applied applied) {
      context.expect(key, "a write that lost its reply", stored.version(), applied.version());
    } else if (result instanceof WriteResult.Refused) {
      context.note(
          "a write that landed and lost its reply was reported as refused, not as unknown; check the adapter's answer to a failure, and that its SDK does not retry");
    }
    return Optional.of(stored);
  }

  /** Throws a {@link StoreException} for a write that failed before it landed. */
  private WriteResult send(ConditionalWrite write, CompletableFuture<StoredObject> landed) {
    client.awaitTurn(key);
    WriteResult result;
    try {
      result = client.sendNow(write);
    } catch (StoreException e) {
      if (!landed.isDone()) {
        throw e;
      }
      throw context.violation(
          key,
          "WriteResult.Unknown for a write whose reply was %s, since it may have landed"
              .formatted(loss == Loss.HANG_UP ? "lost" : "a server error (502)"),
          "an exception, though the key has %s (%s)"
              .formatted(ReplyText.of(await(landed)), ReplyText.of(e)));
    }
    if (result instanceof WriteResult.Unknown unknown && !landed.isDone()) {
      throw unknown.cause();
    }
    return result;
  }

  /** Runs on a thread of the proxy's, so its failure is handed over too. */
  private boolean hasJustLanded(ConditionalWrite write, CompletableFuture<StoredObject> landed) {
    try {
      return context.threads().within(patience, () -> context.client(0).read(key)).orElse(null)
              instanceof StoredObject found
          && Arrays.equals(found.body(), write.body())
          && landed.complete(found);
    } catch (RuntimeException e) {
      landed.completeExceptionally(e);
      return false;
    }
  }

  private static StoredObject await(CompletableFuture<StoredObject> landed) {
    try {
      return landed.join();
    } catch (CompletionException e) {
      throw e.getCause() instanceof RuntimeException failure ? failure : e;
    }
  }
}
