package io.okuri.engine.virtual;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;

import io.okuri.StoreException;
import io.okuri.engine.port.StorePort;
import io.okuri.spi.ConditionalObjectStore;
import io.okuri.spi.StoreLimits;
import io.okuri.spi.WriteResult;
import java.time.Duration;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;

/**
 * A store with S3's latency, in virtual time. It counts requests, and may limit the writes to a
 * key.
 */
final class VirtualS3 {
  private static final double SIGMA = 0.4;

  private final EventQueue events;
  private final ConditionalObjectStore store;
  private final Duration writeInterval;
  private final SplittableRandom random;
  private final Map<String, Long> writtenAt = new HashMap<>();
  private final Map<StorePort.Verb, Long> counts = new EnumMap<>(StorePort.Verb.class);

  VirtualS3(
      EventQueue events,
      ConditionalObjectStore store,
      Duration writeInterval,
      SplittableRandom random) {
    this.events = events;
    this.store = store;
    this.writeInterval = writeInterval;
    this.random = random;
  }

  long count(StorePort.Verb verb) {
    return counts.getOrDefault(verb, 0L);
  }

  void resetCounts() {
    counts.clear();
  }

  StorePort portOf(VirtualProcess process) {
    return new StorePort() {
      @Override
      public <T> CompletableFuture<T> submit(Request<T> request) {
        counts.merge(request.verb(), 1L, Long::sum);
        VirtualRequest<T> trip =
            new VirtualRequest<>(process, request.verb(), new Route<>(request));
        trip.send();
        return trip.reply();
      }

      @Override
      public StoreLimits limits() {
        return StoreLimits.none().withWriteInterval(writeInterval);
      }
    };
  }

  private final class Route<T> implements VirtualRequest.Route<T> {
    private final StorePort.Request<T> request;
    private final Duration oneWay;

    Route(StorePort.Request<T> request) {
      double millis =
          (request.verb() == StorePort.Verb.GET ? 25 : 60)
              * Math.exp(SIGMA * random.nextGaussian());
      this.request = request;
      this.oneWay = Duration.ofNanos((long) (millis * 500_000));
    }

    @Override
    public void travel(Duration delay, Runnable arrival) {
      events.after(delay.plus(oneWay), arrival);
    }

    @Override
    public CompletableFuture<T> apply() {
      Long last = writtenAt.get(request.key());
      if (request.verb() == StorePort.Verb.PUT
          && last != null
          && events.now() - last < writeInterval.toNanos()) {
        return failedFuture(new StoreException(StoreException.Kind.THROTTLED, "429"));
      }
      T result = request.call().apply(store);
      if (result instanceof WriteResult.Applied && !writeInterval.isZero()) {
        writtenAt.put(request.key(), events.now());
      }
      return completedFuture(result);
    }

    @Override
    public Duration replyLatency() {
      return oneWay;
    }
  }
}
