package io.okuri.engine.doctor;

import static io.okuri.engine.doctor.Scratch.kept;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;

import io.okuri.Finding;
import io.okuri.engine.doctor.Scratch.Written;
import io.okuri.engine.port.Futures;
import io.okuri.spi.ReadResult;
import io.okuri.spi.StoredObject;
import io.okuri.spi.Version;
import io.okuri.spi.WriteResult;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/** Tries a store's conditional writes, as a manifest's life does. */
final class ConditionalWriteProbe {
  private static final String CACHE = ". Turn off any cache between this host and the store";

  private final Scratch scratch;

  ConditionalWriteProbe(Scratch scratch) {
    this.scratch = scratch;
  }

  CompletableFuture<List<Finding>> createOfAnExistingKey() {
    return created()
        .thenCompose(first -> refusal(1, "a create of an existing key", first, Optional.empty()));
  }

  CompletableFuture<List<Finding>> replaceWithAStaleVersion() {
    return created()
        .thenCompose(
            first ->
                replace(first)
                    .thenCompose(scratch::awaitInterval)
                    .thenCompose(
                        second ->
                            refusal(
                                2,
                                "a replace with a stale version",
                                second,
                                Optional.of(first.version()))));
  }

  /** A node's first commit has its version from a read, and other nodes then poll for it. */
  CompletableFuture<List<Finding>> replaceAfterARead() {
    return created()
        .thenCompose(first -> scratch.read(first.key()).thenApply(found -> asRead(first, found)))
        .thenCompose(first -> replace(first).thenCompose(second -> isSeen(first, second)));
  }

  CompletableFuture<List<Finding>> racingCreates(int racers) {
    return race(3, racers, "creates", scratch.newKey(), Optional.empty());
  }

  CompletableFuture<List<Finding>> racingReplaces(int racers) {
    return created()
        .thenCompose(
            first -> race(4, racers, "replaces", first.key(), Optional.of(first.version())));
  }

  private CompletableFuture<Written> created() {
    return scratch.create(scratch.newKey(), scratch.newBody()).thenCompose(scratch::awaitInterval);
  }

  private CompletableFuture<Written> replace(Written current) {
    return scratch
        .apply(
            current.key(),
            Optional.of(current.version()),
            scratch.newBody(),
            unchanged ->
                BrokenRule.ifRepeated(
                    6,
                    "a replace with the current version was refused. Keep any proxy from changing"
                        + " ETags. For a server that takes If-Match only without quotes, as some"
                        + " Ceph releases do, use an s3: URL with etagQuotes=false"))
        .thenApply(
            next -> {
              BrokenRule.unless(
                  !next.version().equals(current.version()),
                  7,
                  "a key kept its version when its bytes changed, so a stale write would pass");
              return next;
            });
  }

  /** Sends a write whose condition is false. */
  private CompletableFuture<List<Finding>> refusal(
      int rule, String what, Written current, Optional<Version> wrong) {
    return scratch
        .write(current.key(), wrong, scratch.newBody())
        .thenCompose(
            result -> {
              BrokenRule.unless(
                  result instanceof WriteResult.Refused,
                  rule,
                  what
                      + " was applied: the store ignores conditions. Use a server that supports"
                      + " conditional writes");
              return scratch.read(current.key());
            })
        .thenApply(
            found -> {
              BrokenRule.unless(current.isIn(found), 5, "a write that was refused changed its key");
              return List.of(
                  kept(rule, what + " is refused"), kept(5, "a refused write changes nothing"));
            });
  }

  private static Written asRead(Written written, ReadResult found) {
    BrokenRule.unless(written.isIn(found), 8, "a read missed a write that had finished" + CACHE);
    return new Written(written.key(), (StoredObject) found);
  }

  private CompletableFuture<List<Finding>> isSeen(Written before, Written after) {
    return Futures.all(
            List.of(
                scratch.read(after.key()),
                scratch.bucket().read(after.key(), Optional.of(before.version()))))
        .thenApply(
            found -> {
              asRead(after, found.get(0));
              BrokenRule.unless(
                  after.isIn(found.get(1)), 11, "a conditional read missed a change" + CACHE);
              return List.of(
                  kept(6, "a replace with the current version is applied"),
                  kept(7, "new bytes get a new version"),
                  kept(8, "a read gives the last write"),
                  kept(11, "a conditional read gives an object that has changed"));
            });
  }

  private CompletableFuture<List<Finding>> race(
      int rule, int racers, String what, String key, Optional<Version> expected) {
    return Futures.each(
            Collections.nCopies(racers, key),
            same ->
                Futures.either(
                    scratch.bucket().write(same, expected, scratch.newBody()),
                    result -> completedFuture(result instanceof WriteResult.Applied),
                    failure ->
                        Futures.isRetryable(failure)
                            ? completedFuture(false)
                            : failedFuture(failure)))
        .thenApply(
            won -> {
              int winners = Collections.frequency(won, true);
              String detail = "%d of %d racing %s won".formatted(winners, racers, what);
              BrokenRule.unless(
                  winners < 2, rule, detail + ". Use a server whose conditional writes are atomic");
              return List.of(
                  winners == 1
                      ? kept(rule, detail)
                      : new Finding(Finding.Severity.UNSEEN, "rule " + rule, detail));
            });
  }
}
