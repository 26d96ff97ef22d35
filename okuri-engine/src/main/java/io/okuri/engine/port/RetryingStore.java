package io.okuri.engine.port;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;

import io.okuri.StoreException;
import io.okuri.spi.ConditionalObjectStore;
import io.okuri.spi.KeyPage;
import io.okuri.spi.ReadResult;
import io.okuri.spi.StoreDescription;
import io.okuri.spi.Version;
import io.okuri.spi.WriteResult;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The store as the engine uses it: asynchronous, and with safe requests tried again. */
public final class RetryingStore {
  /** Few, so that an endpoint that is down is reported within a second. */
  private static final int TRIES = 4;

  private final Ports ports;

  private final Optional<MonotonicTime> cutOff;

  public RetryingStore(Ports ports) {
    this(ports, Optional.empty());
  }

  private RetryingStore(Ports ports, Optional<MonotonicTime> cutOff) {
    this.ports = ports;
    this.cutOff = cutOff;
  }

  /** The same bucket for a caller with a deadline, which is given up on soon after that. */
  public RetryingStore until(MonotonicTime deadline) {
    return new RetryingStore(ports, Optional.of(deadline));
  }

  /** Reads an object, unless it still has the {@code known} version. */
  public CompletableFuture<ReadResult> read(String key, Optional<Version> known) {
    return retrying(
        StorePort.Verb.GET,
        key,
        store ->
            known.isPresent()
                ? store.readIfChanged(key, known.get())
                : store.read(key).map(ReadResult.class::cast).orElseGet(ReadResult.Absent::new));
  }

  public CompletableFuture<Optional<byte[]>> readRange(String key, long offset, int length) {
    return retrying(StorePort.Verb.GET, key, store -> store.readRange(key, offset, length));
  }

  public CompletableFuture<StoreDescription> describe() {
    return retrying(StorePort.Verb.GET, "", ConditionalObjectStore::describe);
  }

  /** One conditional write, tried once. With no {@code expected} version it is a create. */
  public CompletableFuture<WriteResult> write(String key, Optional<Version> expected, byte[] body) {
    return once(
        StorePort.Verb.PUT,
        key,
        store -> {
          try {
            return expected.isPresent()
                ? store.replace(key, expected.get(), body)
                : store.create(key, body);
          } catch (StoreException notWritten) {
            throw notWritten;
          } catch (RuntimeException | Error e) {
            // Only a StoreException promises that the write has not landed.
            return new WriteResult.Unknown(
                new StoreException(StoreException.Kind.REJECTED, "write " + key + ": " + e, e));
          }
        },
        silence -> completedFuture(new WriteResult.Unknown(silence)));
  }

  /** Stores an immutable object under a key that nobody else will ever write. */
  public CompletableFuture<Void> upload(String key, byte[] body, MonotonicTime deadline) {
    return retrying(
        () -> write(key, Optional.empty(), body).thenCompose(result -> confirm(key, result)),
        failures -> !ports.loop().hasPassed(deadline),
        0);
  }

  public CompletableFuture<Void> delete(List<String> keys) {
    if (keys.isEmpty()) {
      return Futures.done();
    }
    return retrying(
            StorePort.Verb.DELETE,
            keys.get(0),
            store -> {
              store.delete(keys);
              return keys;
            })
        .thenAccept(deleted -> {});
  }

  /** Hands over the keys under a prefix a page at a time, waiting for each to be dealt with. */
  public CompletableFuture<Void> list(
      String prefix, Function<List<String>, CompletableFuture<Void>> onPage) {
    return list(prefix, null, onPage);
  }

  /** Whether any key under a prefix is of some kind. It lists no further than the first. */
  public CompletableFuture<Boolean> hasAny(String prefix, Predicate<String> kind) {
    return hasAny(prefix, null, kind);
  }

  /** The first page of the keys under a prefix, which may be any of them. */
  public CompletableFuture<List<String>> listSome(String prefix) {
    return page(prefix, null).thenApply(KeyPage::keys);
  }

  private CompletableFuture<Boolean> hasAny(
      String prefix, @Nullable String token, Predicate<String> kind) {
    return page(prefix, token)
        .thenCompose(
            page -> {
              boolean found = page.keys().stream().anyMatch(kind);
              return found || page.next().isEmpty()
                  ? completedFuture(found)
                  : hasAny(prefix, page.next().get(), kind);
            });
  }

  private CompletableFuture<KeyPage> page(String prefix, @Nullable String token) {
    return retrying(StorePort.Verb.LIST, prefix, store -> store.list(prefix, token));
  }

  private CompletableFuture<Void> list(
      String prefix,
      @Nullable String token,
      Function<List<String>, CompletableFuture<Void>> onPage) {
    return page(prefix, token)
        .thenCompose(
            page ->
                onPage
                    .apply(page.keys())
                    .thenCompose(
                        dealtWith ->
                            page.next()
                                .map(next -> list(prefix, next, onPage))
                                .orElseGet(Futures::done)));
  }

  private CompletableFuture<Void> confirm(String key, WriteResult result) {
    if (result instanceof WriteResult.Unknown unknown) {
      String message = String.valueOf(unknown.cause().getMessage());
      return failedFuture(
          new StoreException(StoreException.Kind.UNAVAILABLE, message, unknown.cause()));
    }
    if (result instanceof WriteResult.Applied) {
      return Futures.done();
    }
    // An earlier try of ours has landed, or is still in a race with this one.
    return readRange(key, 0, 1)
        .thenAccept(
            found -> {
              if (found.isEmpty()) {
                throw new StoreException(
                    StoreException.Kind.UNAVAILABLE, "create " + key + ": refused, yet absent");
              }
            });
  }

  private <T> CompletableFuture<T> once(
      StorePort.Verb verb,
      String key,
      Function<ConditionalObjectStore, T> call,
      Function<StoreException, CompletableFuture<T>> onSilence) {
    CompletableFuture<T> answer = new CompletableFuture<>();
    CompletableFuture<T> request = ports.store().submit(new StorePort.Request<>(verb, key, call));
    EventLoop.Timer timer = ports.loop().at(giveUpAt(), () -> request.cancel(false));
    Futures.whenDone(
        request,
        () -> {
          timer.cancel();
          Futures.relay(
              request.isCancelled() ? onSilence.apply(ports.noAnswer(verb + " " + key)) : request,
              answer);
        });
    return answer;
  }

  private MonotonicTime giveUpAt() {
    MonotonicTime now = ports.loop().now();
    MonotonicTime usual = now.plus(ports.timeout());
    return cutOff.map(deadline -> deadline.max(now).plus(ports.grace()).min(usual)).orElse(usual);
  }

  private <T> CompletableFuture<T> retrying(
      StorePort.Verb verb, String key, Function<ConditionalObjectStore, T> call) {
    // A request that has hung until its own timeout has had its time.
    MonotonicTime began = ports.loop().now();
    MonotonicTime timeUp = cutOff.orElse(began.plus(ports.timeout()));
    MonotonicTime deadline = began.plus(Duration.ofSeconds(5)).min(timeUp);
    return retrying(
        () -> until(timeUp).once(verb, key, call, CompletableFuture::failedFuture),
        failures -> failures < TRIES && !ports.loop().hasPassed(deadline),
        0);
  }

  private <T> CompletableFuture<T> retrying(
      Supplier<CompletableFuture<T>> request, Predicate<Integer> mayRetry, int failures) {
    return Futures.recover(
        request.get(),
        failure ->
            Futures.isRetryable(failure) && mayRetry.test(failures + 1)
                ? ports
                    .loop()
                    .sleep(ports.backoff(failures + 1))
                    .thenCompose(woken -> retrying(request, mayRetry, failures + 1))
                : failedFuture(failure));
  }
}
