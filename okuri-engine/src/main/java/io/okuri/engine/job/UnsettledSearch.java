package io.okuri.engine.job;

import static java.util.Objects.requireNonNull;

import io.okuri.DamagedObjectException;
import io.okuri.MessageFilter;
import io.okuri.engine.browse.FoundMessage;
import io.okuri.engine.browse.MessageBrowser;
import io.okuri.engine.port.CoalescingTimer;
import io.okuri.engine.port.EventLoop;
import io.okuri.engine.port.Futures;
import io.okuri.engine.shard.Shard;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Finds jobs among a shard's unsettled messages. One search runs at a time, for all the ids that
 * were asked for since the last began. So thousands of lookups read each index once, and hold only
 * one stretch of bodies.
 */
final class UnsettledSearch {
  private final EventLoop loop;
  private final Shard shard;
  private final Function<FoundMessage, CompletableFuture<JobSnapshot>> describe;
  private final CoalescingTimer start;
  private Map<UUID, CompletableFuture<Optional<JobSnapshot>>> waiting = new LinkedHashMap<>();
  private boolean running;

  UnsettledSearch(
      EventLoop loop,
      Shard shard,
      Function<FoundMessage, CompletableFuture<JobSnapshot>> describe) {
    this.loop = loop;
    this.shard = shard;
    this.describe = describe;
    this.start = new CoalescingTimer(loop, this::startNext);
  }

  /** Fails if the job is not found and some messages cannot be read, since it may be among them. */
  CompletableFuture<Optional<JobSnapshot>> find(UUID id) {
    start.runSoon();
    return waiting.computeIfAbsent(id, unasked -> new CompletableFuture<>()).copy();
  }

  private void startNext() {
    if (running || waiting.isEmpty()) {
      return;
    }
    running = true;
    Search search = new Search(waiting);
    waiting = new LinkedHashMap<>();
    CompletableFuture<Void> done = Futures.repeat(loop, search::step);
    Futures.when(done, ended -> search.finish(), search::fail);
    Futures.whenDone(
        done,
        () -> {
          running = false;
          start.runSoon();
        });
  }

  private final class Search {
    private final Map<UUID, CompletableFuture<Optional<JobSnapshot>>> unanswered;
    private final MessageBrowser browser;

    /** A redrive may have brought a job back while an earlier copy is still leaving. */
    private final Map<UUID, JobSnapshot> leaving = new HashMap<>();

    private @Nullable DamagedObjectException damage;

    Search(Map<UUID, CompletableFuture<Optional<JobSnapshot>>> wanted) {
      this.unanswered = wanted;
      this.browser = shard.newBrowser(MessageFilter.all().withIds(wanted.keySet()));
    }

    CompletableFuture<Boolean> step() {
      return browser
          .next()
          .thenCompose(
              slice -> {
                slice.ifPresent(some -> some.losses().forEach(loss -> damage = loss.cause()));
                return Futures.each(
                        slice.stream().flatMap(some -> some.messages().stream()).toList(),
                        message -> describe.apply(message).thenAccept(this::saw))
                    .thenApply(seen -> slice.isPresent() && !unanswered.isEmpty());
              });
    }

    private void saw(JobSnapshot copy) {
      UUID id = copy.status().id();
      Optional<JobSnapshot> latest =
          JobSnapshot.latest(Stream.of(Optional.ofNullable(leaving.get(id)), Optional.of(copy)));
      if (!copy.isLastCopy()) {
        leaving.put(id, latest.orElseThrow());
      } else if (unanswered.containsKey(id)) {
        requireNonNull(unanswered.remove(id)).complete(latest);
      }
    }

    void finish() {
      unanswered.forEach(
          (id, answer) -> {
            if (damage == null || leaving.containsKey(id)) {
              answer.complete(Optional.ofNullable(leaving.get(id)));
            } else {
              answer.completeExceptionally(damage);
            }
          });
    }

    void fail(RuntimeException failure) {
      unanswered.values().forEach(answer -> answer.completeExceptionally(failure));
    }
  }
}
