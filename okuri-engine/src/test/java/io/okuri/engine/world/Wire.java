package io.okuri.engine.world;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;

import io.okuri.StoreException;
import io.okuri.engine.port.EventLoop;
import io.okuri.engine.port.Futures;
import io.okuri.engine.port.StorePort;
import io.okuri.spi.ConditionalObjectStore;
import io.okuri.spi.StoreLimits;
import io.okuri.spi.WriteResult;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.function.Predicate;
import java.util.function.Supplier;

/** The way from one node to the bucket: it takes time, counts requests and can be made to fail. */
public final class Wire implements StorePort {
  /** What can happen to a request. */
  public enum Mishap {
    /** It lands, and the caller cannot tell. */
    REPLY_LOST,
    /** It never lands, and the caller cannot tell. */
    REQUEST_LOST,
    /** It lands, a client below the adapter sends it again, and that is refused. */
    REFUSED_BY_ITS_OWN_ECHO,
    /** It is refused though the condition holds, as a 409 does. */
    REFUSED_IN_A_RACE,
    THROTTLED,
    FORBIDDEN,
    /** It times out, and lands when the trap is released. */
    LANDS_LATE,
    /** It does not leave until the trap is released. */
    REQUEST_HELD,
    /** It lands, and the reply comes when the trap is released. */
    REPLY_HELD
  }

  public static final Predicate<Request<?>> ANY = request -> true;
  public static final Predicate<Request<?>> COMMIT = is(Verb.PUT, "manifests/");
  public static final Predicate<Request<?>> POLL = is(Verb.GET, "manifests/");
  public static final Predicate<Request<?>> UPLOAD = is(Verb.PUT, "data/");
  public static final Predicate<Request<?>> DOWNLOAD = is(Verb.GET, "data/");
  public static final Predicate<Request<?>> LIST = is(Verb.LIST, "");
  public static final Predicate<Request<?>> DELETE = is(Verb.DELETE, "data/");

  /** A mishap that lies in wait for matching requests. */
  public final class Trap {
    private final Predicate<Request<?>> match;
    private final Mishap mishap;
    private final CompletableFuture<Void> released = new CompletableFuture<>();
    private int left;
    private boolean sprung;

    private Trap(Predicate<Request<?>> match, Mishap mishap, int times) {
      this.match = match;
      this.mishap = mishap;
      this.left = times;
    }

    public void awaitSprung() {
      world.runUntil(() -> sprung);
    }

    public void release() {
      left = 0;
      released.complete(null);
    }
  }

  private final World world;
  private final EventLoop loop;
  private final SplittableRandom random;
  private final List<Trap> traps = new ArrayList<>();
  private final List<Request<?>> log = new ArrayList<>();
  private ConditionalObjectStore store;
  private StoreLimits limits = StoreLimits.none();
  private double sigma;
  private SlowLink link;

  Wire(World world, EventLoop loop, SplittableRandom random) {
    this.world = world;
    this.loop = loop;
    this.random = random;
    this.store = world.store();
  }

  public static Predicate<Request<?>> is(Verb verb, String prefix) {
    return request -> request.verb() == verb && request.key().startsWith(prefix);
  }

  public Trap once(Predicate<Request<?>> match, Mishap mishap) {
    return times(1, match, mishap);
  }

  public Trap always(Predicate<Request<?>> match, Mishap mishap) {
    return times(Integer.MAX_VALUE, match, mishap);
  }

  public Trap times(int times, Predicate<Request<?>> match, Mishap mishap) {
    Trap trap = new Trap(match, mishap, times);
    traps.add(trap);
    return trap;
  }

  public void through(ConditionalObjectStore other) {
    store = other;
  }

  public void declareWriteInterval(Duration interval) {
    limits = limits.withWriteInterval(interval);
  }

  /** Makes latency log-normal, as S3's is, where it was constant. */
  public void varyLatency() {
    sigma = 0.4;
  }

  /** Has segments share a link of this speed, in each direction. */
  public void limitSpeed(long bytesASecond) {
    link = new SlowLink(world, store, bytesASecond);
  }

  public long count(Predicate<Request<?>> match) {
    return log.stream().filter(match).count();
  }

  public void resetCounts() {
    log.clear();
  }

  @Override
  public StoreLimits limits() {
    return limits;
  }

  @Override
  public <T> CompletableFuture<T> submit(Request<T> request) {
    // The description alone is kept, since the call holds on to its body.
    log.add(new Request<>(request.verb(), request.key(), null));
    double millis =
        (request.verb() == Verb.GET ? 25 : 60) * Math.exp(sigma * random.nextGaussian());
    Duration half = Duration.ofNanos((long) (millis * 500_000));
    if (link != null && request.key().endsWith(".segment") && request.verb() != Verb.DELETE) {
      return link.carry(request);
    }
    CompletableFuture<T> reply = new CompletableFuture<>();
    world.at(
        world.now().plus(half),
        () ->
            Futures.when(
                Futures.attempt(() -> arrive(request)),
                value -> loop.at(world.now().plus(half), () -> reply.complete(value)),
                e -> loop.at(world.now().plus(half), () -> reply.completeExceptionally(e))));
    return reply;
  }

  private <T> CompletableFuture<T> arrive(Request<T> request) {
    Supplier<T> land = () -> request.call().apply(store);
    Trap trap =
        traps.stream().filter(t -> t.left > 0 && t.match.test(request)).findFirst().orElse(null);
    if (trap == null) {
      return completedFuture(land.get());
    }
    trap.left--;
    trap.sprung = true;
    return switch (trap.mishap) {
      case REQUEST_LOST -> unanswered(request);
      case REFUSED_IN_A_RACE -> answer(new WriteResult.Refused());
      case THROTTLED -> failedFuture(new StoreException(StoreException.Kind.THROTTLED, "429"));
      case FORBIDDEN -> failedFuture(new StoreException(StoreException.Kind.FORBIDDEN, "403"));
      case REQUEST_HELD -> trap.released.thenApply(released -> land.get());
      case REPLY_LOST -> completedFuture(land.get()).thenCompose(lost -> unanswered(request));
      case REFUSED_BY_ITS_OWN_ECHO -> completedFuture(land.get()).thenApply(first -> land.get());
      case REPLY_HELD ->
          completedFuture(land.get()).thenCombine(trap.released, (value, v) -> value);
      case LANDS_LATE -> {
        Futures.whenOver(trap.released.thenApply(released -> land.get()), () -> {});
        yield unanswered(request);
      }
    };
  }

  private static <T> CompletableFuture<T> unanswered(Request<T> request) {
    StoreException timeout = new StoreException(StoreException.Kind.UNAVAILABLE, "timed out");
    return request.verb() == Verb.PUT
        ? answer(new WriteResult.Unknown(timeout))
        : failedFuture(timeout);
  }

  @SuppressWarnings("unchecked") // Only writes are answered this way.
  private static <T> CompletableFuture<T> answer(WriteResult result) {
    return completedFuture((T) result);
  }
}
