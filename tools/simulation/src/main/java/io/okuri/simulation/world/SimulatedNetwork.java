package io.okuri.simulation.world;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.okuri.engine.format.ShardKeys;
import io.okuri.engine.port.Futures;
import io.okuri.engine.port.StorePort;
import io.okuri.engine.virtual.RequestFault;
import io.okuri.engine.virtual.VirtualProcess;
import io.okuri.engine.virtual.VirtualRequest;
import io.okuri.simulation.check.Request;
import io.okuri.spi.StoreLimits;
import io.okuri.spi.WriteResult;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** One node's connection to the bucket, with random latency and random {@link RequestFault}s. */
final class SimulatedNetwork implements StorePort {
  private final SimulatedWorld world;
  private final VirtualProcess process;

  SimulatedNetwork(SimulatedWorld world, VirtualProcess process) {
    this.world = world;
    this.process = process;
  }

  @Override
  public StoreLimits limits() {
    return world.store.limits();
  }

  @Override
  public <T> CompletableFuture<T> submit(Request<T> request) {
    if (process.isDead()) {
      return new CompletableFuture<>();
    }
    Optional<RequestFault> fault = world.faultInjector.faultFor(process.name(), request.verb());
    RandomRoute<T> route = new RandomRoute<>(request, fault.orElse(null));
    VirtualRequest<T> trip = new VirtualRequest<>(process, request.verb(), route);
    if (fault.isEmpty()) {
      trip.send();
    } else {
      world.recorder.fault(() -> fault.get() + " for " + route);
      Duration stall = world.faultInjector.stall();
      if (fault.get() == RequestFault.REFUSED_BY_ITS_OWN_ECHO) {
        // The second copy has yet to leave, and recovery must not begin before it lands.
        world.faultInjector.expectLandingAt(
            world.eventQueue.now() + stall.plusSeconds(1).toNanos());
      }
      trip.send(fault.get(), stall, Futures.done());
    }
    return trip.reply();
  }

  private Duration oneWay() {
    Duration latency = world.scenario.latency();
    return latency.dividedBy(4).plus(world.random.upTo(latency.dividedBy(2)));
  }

  private final class RandomRoute<T> implements VirtualRequest.Route<T> {
    private final Request<T> request;
    private final @Nullable RequestFault fault;

    RandomRoute(Request<T> request, @Nullable RequestFault fault) {
      this.request = request;
      this.fault = fault;
    }

    @Override
    public void travel(Duration delay, Runnable arrival) {
      long when = world.eventQueue.now() + delay.plus(oneWay()).toNanos();
      world.faultInjector.expectLandingAt(when);
      world.eventQueue.at(when, arrival);
    }

    @Override
    public CompletableFuture<T> apply() {
      T result = request.call().apply(world.store);
      world.recorder.mix(request.key().hashCode());
      world.recorder.note(() -> this + ": " + result.getClass().getSimpleName());
      if (result instanceof WriteResult.Applied && request.key().startsWith(ShardKeys.MANIFESTS)) {
        world.coverage.sawIf(
            fault == RequestFault.LANDS_LATE, RarePath.COMMIT_LANDED_AFTER_ITS_TIMEOUT);
        world.coverage.sawIf(
            fault == RequestFault.REFUSED_BY_ITS_OWN_ECHO, RarePath.COMMIT_REFUSED_BY_ITS_OWN_ECHO);
      }
      return completedFuture(result);
    }

    @Override
    public Duration replyLatency() {
      return oneWay();
    }

    @Override
    public String toString() {
      return process.name() + " " + request.verb() + " " + request.key();
    }
  }
}
