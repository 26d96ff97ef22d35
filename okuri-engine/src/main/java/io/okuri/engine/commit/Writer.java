package io.okuri.engine.commit;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;

import io.okuri.UnknownOutcomeException;
import io.okuri.engine.context.NodeContext;
import io.okuri.engine.format.ManifestCodec;
import io.okuri.engine.manifest.CommitHistory;
import io.okuri.engine.manifest.CommitRecord;
import io.okuri.engine.manifest.Manifest;
import io.okuri.engine.manifest.ManifestInvariants;
import io.okuri.engine.manifest.ManifestState;
import io.okuri.engine.port.EventLoop;
import io.okuri.engine.port.Futures;
import io.okuri.engine.port.MonotonicTime;
import io.okuri.engine.storage.ManifestStore;
import io.okuri.engine.value.Bytes;
import io.okuri.spi.WriteResult;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Writes one manifest and finds out what became of it.
 *
 * <p>Anything but <em>applied</em> takes one path: read again and look for this commit in the table
 * of writers. Even a failed condition may mean that an earlier try of this write succeeded.
 */
final class Writer {
  private final NodeContext node;
  private final EventLoop loop;
  private final ManifestStore manifests;
  private final long id;
  private long attempts;
  private @Nullable RuntimeException lastFault;

  Writer(NodeContext node, ManifestStore manifests, long id) {
    this.node = node;
    this.loop = node.loop();
    this.manifests = manifests;
    this.id = id;
  }

  /**
   * Tries to make {@code state} the successor of the head.
   *
   * @return true if it is committed, and false if another commit took its place. Fails with {@link
   *     UnknownOutcomeException} if that cannot be told, and otherwise only if nothing was written
   */
  CompletableFuture<Boolean> commit(ManifestState state, boolean busy, MonotonicTime deadline) {
    ManifestInvariants.check(state);
    CommitRecord commit =
        new CommitRecord(
            id, ++attempts, manifests.nextSequence(), busy, node.options().name().orElse(""));
    Manifest manifest = new Manifest(manifests.historyOf(commit, node.limits()), state);
    Attempt attempt = new Attempt(manifest, ManifestCodec.encode(manifest), deadline);
    lastFault = null;
    attempt.debug("writing " + attempt.encoded.length() + " bytes");
    return manifests.write(manifest, attempt.encoded).thenCompose(attempt::onWriteResult);
  }

  /** What to tell a caller who cannot wait for the write that is under way. */
  UnknownOutcomeException undecided() {
    RuntimeException fault =
        lastFault != null
            ? lastFault
            : node.ports().noAnswer("PUT " + manifests.keys().manifest(0));
    return unknownOutcome(fault.getMessage());
  }

  private UnknownOutcomeException unknownOutcome(@Nullable String reason) {
    return new UnknownOutcomeException("the commit may or may not be stored: " + reason, lastFault);
  }

  /** A write that has been sent at least once, and so may land at any time. */
  private final class Attempt {
    private final Manifest manifest;
    private final Bytes encoded;
    private final MonotonicTime deadline;
    private int setbacks;

    Attempt(Manifest manifest, Bytes encoded, MonotonicTime deadline) {
      this.manifest = manifest;
      this.encoded = encoded;
      this.deadline = deadline;
    }

    CompletableFuture<Boolean> onWriteResult(WriteResult result) {
      debug("the store answers " + result.getClass().getSimpleName());
      if (result instanceof WriteResult.Applied) {
        return completedFuture(true);
      }
      if (result instanceof WriteResult.Unknown unknown) {
        lastFault = unknown.cause();
      }
      return rereadManifest();
    }

    private CompletableFuture<Boolean> rereadManifest() {
      return Futures.either(manifests.refresh(), fresh -> resolveOutcome(), this::afterFault);
    }

    private CompletableFuture<Boolean> resolveOutcome() {
      if (!isDecided()) {
        debug("nothing has moved, so the same bytes will be sent again");
        return afterPause(this::sendAgain);
      }
      CommitHistory history = manifests.head().orElseThrow().history();
      CommitHistory.Fate fate = history.fateOf(manifest.history().last());
      debug("by the writers in commit " + history.sequence() + ", its fate is " + fate);
      return switch (fate) {
        case WON -> completedFuture(true);
        case LOST -> completedFuture(false);
        case UNKNOWN -> unknown("too many other nodes have committed since");
      };
    }

    /** Nothing has moved, so the write may still land. Only the same bytes are safe to send. */
    private CompletableFuture<Boolean> sendAgain() {
      if (isDecided()) {
        return resolveOutcome();
      }
      return Futures.either(
          manifests.write(manifest, encoded), this::onWriteResult, this::afterFault);
    }

    private CompletableFuture<Boolean> afterFault(RuntimeException fault) {
      lastFault = fault;
      return Futures.isRetryable(fault)
          ? afterPause(this::rereadManifest)
          : unknown(fault.getMessage());
    }

    private CompletableFuture<Boolean> afterPause(Supplier<CompletableFuture<Boolean>> step) {
      if (loop.hasPassed(deadline)) {
        return unknown(lastFault == null ? "the store keeps refusing it" : lastFault.getMessage());
      }
      return loop.sleep(node.ports().backoff(++setbacks)).thenCompose(woken -> step.get());
    }

    void debug(String event) {
      node.log()
          .debug(() -> "%s, commit %d: %s".formatted(manifests.keys(), manifest.sequence(), event));
    }

    private boolean isDecided() {
      return manifests.nextSequence() > manifest.sequence();
    }

    private CompletableFuture<Boolean> unknown(@Nullable String reason) {
      return failedFuture(unknownOutcome(reason));
    }
  }
}
