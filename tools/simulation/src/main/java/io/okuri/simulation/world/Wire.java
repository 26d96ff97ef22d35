package io.okuri.simulation.world;

import io.okuri.StoreException;
import io.okuri.engine.format.ShardKeys;
import io.okuri.engine.port.StorePort;
import io.okuri.simulation.check.Request;
import io.okuri.spi.StoreLimits;
import io.okuri.spi.WriteResult;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;

/** The way from one node to the bucket, on which every {@link Mishap} happens. */
final class Wire implements StorePort {
  private final World world;
  private final Host host;

  Wire(World world, Host host) {
    this.world = world;
    this.host = host;
  }

  @Override
  public StoreLimits limits() {
    return world.store.limits();
  }

  @Override
  public <T> CompletableFuture<T> submit(Request<T> request) {
    Exchange<T> exchange = new Exchange<>(request);
    if (!host.isDead()) {
      world
          .weather
          .mishapFor(host.name(), request.verb())
          .ifPresentOrElse(exchange::suffer, exchange::proceed);
    }
    return exchange.reply;
  }

  private Duration oneWay() {
    Duration latency = world.scenario.latency();
    return latency.dividedBy(4).plus(world.dice.upTo(latency.dividedBy(2)));
  }

  private final class Exchange<T> {
    private final Request<T> request;
    private final CompletableFuture<T> reply = new CompletableFuture<>();

    Exchange(Request<T> request) {
      this.request = request;
    }

    void proceed() {
      land(Duration.ZERO, this::answer);
    }

    void suffer(Mishap mishap) {
      world.journal.fault(() -> mishap + " for " + this);
      Duration stall = world.weather.stall();
      switch (mishap) {
        case REQUEST_LOST -> timeOut(stall);
        case REPLY_LOST -> land(Duration.ZERO, lost -> timeOut(stall));
        case LANDS_LATE -> {
          timeOut(Duration.ZERO);
          land(
              stall,
              late ->
                  countIf(
                      late instanceof WriteResult.Applied,
                      RarePath.COMMIT_LANDED_AFTER_ITS_TIMEOUT));
        }
        case SENT_TWICE -> {
          world.weather.expectLandingAt(world.timeline.now() + stall.plusSeconds(1).toNanos());
          land(
              Duration.ZERO,
              first -> {
                countIf(
                    first instanceof WriteResult.Applied, RarePath.COMMIT_REFUSED_BY_ITS_OWN_ECHO);
                land(stall, this::answer);
              });
        }
        case REFUSED_IN_A_RACE -> answer(written(new WriteResult.Refused()));
        case THROTTLED -> refuse(Duration.ZERO, StoreException.Kind.THROTTLED);
        case UNAVAILABLE -> refuse(Duration.ZERO, StoreException.Kind.UNAVAILABLE);
        case FORBIDDEN -> refuse(Duration.ZERO, StoreException.Kind.FORBIDDEN);
        case SLOW_REQUEST -> land(stall, this::answer);
        case SLOW_REPLY -> land(Duration.ZERO, result -> host.after(stall, () -> answer(result)));
        case SILENCE -> land(Duration.ZERO, unheard -> {});
        case PAUSE -> {
          host.pauseFor(stall);
          land(stall, this::answer);
        }
        case CRASH_BEFORE -> host.kill();
        case CRASH_AFTER -> {
          host.kill();
          land(stall, unheard -> {});
        }
      }
    }

    @Override
    public String toString() {
      return host.name() + " " + request.verb() + " " + request.key();
    }

    private void land(Duration delay, Consumer<T> then) {
      long when = world.timeline.now() + delay.plus(oneWay()).toNanos();
      world.weather.expectLandingAt(when);
      world.timeline.at(
          when,
          () -> {
            T result = request.call().apply(world.store);
            world.journal.mix(request.key().hashCode());
            world.journal.note(() -> this + ": " + result.getClass().getSimpleName());
            then.accept(result);
          });
    }

    private void answer(T result) {
      host.after(oneWay(), () -> reply.complete(result));
    }

    private void refuse(Duration delay, StoreException.Kind kind) {
      StoreException refusal = new StoreException(kind, this + ": " + kind);
      host.after(delay.plus(oneWay()), () -> reply.completeExceptionally(refusal));
    }

    private void timeOut(Duration delay) {
      if (request.verb() == Verb.PUT) {
        StoreException cause = new StoreException(StoreException.Kind.UNAVAILABLE, "timed out");
        host.after(delay, () -> answer(written(new WriteResult.Unknown(cause))));
      } else {
        refuse(delay, StoreException.Kind.UNAVAILABLE);
      }
    }

    @SuppressWarnings("unchecked") // Only a PUT is answered in this way.
    private T written(WriteResult result) {
      return (T) result;
    }

    private void countIf(boolean happened, RarePath path) {
      world.lookout.sawIf(happened && request.key().startsWith(ShardKeys.MANIFESTS), path);
    }
  }
}
