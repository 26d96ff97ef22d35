package io.okuri.engine.world;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.okuri.engine.port.Futures;
import io.okuri.engine.port.StorePort;
import io.okuri.engine.virtual.RequestFault;
import io.okuri.engine.virtual.VirtualProcess;
import io.okuri.engine.virtual.VirtualRequest;
import io.okuri.spi.ConditionalObjectStore;
import io.okuri.spi.StoreLimits;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.SplittableRandom;
import java.util.concurrent.CompletableFuture;
import java.util.function.Predicate;

/** The way from one node to the bucket: it takes time, counts requests and can be made to fail. */
public final class Wire implements StorePort {
  public static final Predicate<Request<?>> ANY = request -> true;
  public static final Predicate<Request<?>> COMMIT = is(Verb.PUT, "manifests/");
  public static final Predicate<Request<?>> POLL = is(Verb.GET, "manifests/");
  public static final Predicate<Request<?>> UPLOAD = is(Verb.PUT, "data/");
  public static final Predicate<Request<?>> DOWNLOAD = is(Verb.GET, "data/");
  public static final Predicate<Request<?>> LIST = is(Verb.LIST, "");
  public static final Predicate<Request<?>> DELETE = is(Verb.DELETE, "data/");

  /** A fault for matching requests. What it holds back goes on when it is released. */
  public final class Trap {
    private final Predicate<Request<?>> match;
    private final RequestFault fault;
    private final CompletableFuture<Void> released = new CompletableFuture<>();
    private int left;
    private boolean sprung;

    private Trap(Predicate<Request<?>> match, RequestFault fault, int times) {
      this.match = match;
      this.fault = fault;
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
  private final VirtualProcess process;
  private final SplittableRandom random;
  private final List<Trap> traps = new ArrayList<>();
  private final List<Request<?>> log = new ArrayList<>();
  private ConditionalObjectStore store;
  private StoreLimits limits = StoreLimits.none();
  private double sigma;
  private SlowLink link;

  Wire(World world, VirtualProcess process, SplittableRandom random) {
    this.world = world;
    this.process = process;
    this.random = random;
    this.store = world.store();
  }

  public static Predicate<Request<?>> is(Verb verb, String prefix) {
    return request -> request.verb() == verb && request.key().startsWith(prefix);
  }

  public Trap once(Predicate<Request<?>> match, RequestFault fault) {
    return times(1, match, fault);
  }

  public Trap always(Predicate<Request<?>> match, RequestFault fault) {
    return times(Integer.MAX_VALUE, match, fault);
  }

  public Trap times(int times, Predicate<Request<?>> match, RequestFault fault) {
    Trap trap = new Trap(match, fault, times);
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
    VirtualRequest<T> trip =
        new VirtualRequest<>(process, request.verb(), new ArrivedRoute<>(request, half));
    world.events().after(half, () -> arrive(request, trip));
    return trip.reply();
  }

  /** Traps are matched at the store, so that one can be set for a request that is on its way. */
  private void arrive(Request<?> request, VirtualRequest<?> trip) {
    Trap trap =
        traps.stream().filter(t -> t.left > 0 && t.match.test(request)).findFirst().orElse(null);
    if (trap == null) {
      trip.send();
    } else {
      trap.left--;
      trap.sprung = true;
      trip.send(trap.fault, Duration.ZERO, trap.released);
    }
  }

  /** The rest of the way for a request that has reached the store. */
  private final class ArrivedRoute<T> implements VirtualRequest.Route<T> {
    private final Request<T> request;
    private final Duration replyLatency;

    ArrivedRoute(Request<T> request, Duration replyLatency) {
      this.request = request;
      this.replyLatency = replyLatency;
    }

    @Override
    public void travel(Duration delay, Runnable arrival) {
      arrival.run(); // A trap stalls by its release, never by a delay.
    }

    @Override
    public CompletableFuture<T> apply() {
      return Futures.attempt(() -> completedFuture(request.call().apply(store)));
    }

    @Override
    public Duration replyLatency() {
      return replyLatency;
    }
  }
}
