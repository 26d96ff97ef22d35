package io.okuri;

import static java.util.Objects.requireNonNull;

import java.time.Duration;
import java.time.InstantSource;
import java.util.Optional;
import java.util.concurrent.Executor;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * How one node behaves. Nothing here is stored, and nodes of one queue may differ. Immutable.
 *
 * <pre>{@code
 * Okuri.open("s3://jobs/prod", OkuriOptions.defaults().withLinger(Duration.ofSeconds(1)))
 * }</pre>
 */
public final class OkuriOptions {
  /** Never changed once an {@code OkuriOptions} holds it, whose final field publishes it safely. */
  private static final class Values {
    Duration linger = Duration.ofMillis(100);
    Duration timeout = Duration.ofSeconds(30);
    long sendBufferBytes = 32 << 20;
    boolean blockWhenFull = true;
    InstantSource clock = InstantSource.system();
    OkuriListener listener = new OkuriListener() {};
    Duration idlePoll = Duration.ofSeconds(1);
    @Nullable PeerOptions peers;
    @Nullable String name;
    @Nullable ClassLoader classLoader;
    @Nullable Executor storeExecutor;

    Values copy() {
      Values copy = new Values();
      copy.linger = linger;
      copy.timeout = timeout;
      copy.sendBufferBytes = sendBufferBytes;
      copy.blockWhenFull = blockWhenFull;
      copy.clock = clock;
      copy.listener = listener;
      copy.idlePoll = idlePoll;
      copy.peers = peers;
      copy.name = name;
      copy.classLoader = classLoader;
      copy.storeExecutor = storeExecutor;
      return copy;
    }
  }

  private final Values values;

  private OkuriOptions(Values values) {
    this.values = values;
  }

  /** The defaults, which each {@code with} method states. */
  public static OkuriOptions defaults() {
    return new OkuriOptions(new Values());
  }

  /**
   * How long a send waits for others to share its commit: 100 ms by default. Longer is cheaper. A
   * full batch does not wait.
   */
  public OkuriOptions withLinger(Duration linger) {
    Checks.within("the linger", linger, Duration.ZERO, Duration.ofMinutes(1));
    return with(v -> v.linger = linger);
  }

  /**
   * How long a call keeps trying through faults and contention: 30 seconds by default. On a slow
   * link it counts from the last transfer that finished ahead of the call's own.
   */
  public OkuriOptions withTimeout(Duration timeout) {
    Checks.within("the timeout", timeout, Duration.ofMillis(1), Duration.ofDays(1));
    return with(v -> v.timeout = timeout);
  }

  /**
   * How many bytes of sends may wait to become durable: 32 MiB by default. A message that is larger
   * than this is taken when nothing else waits.
   */
  public OkuriOptions withSendBufferBytes(long bytes) {
    Checks.within("the send buffer's size", bytes, 1 << 10, 1 << 30);
    return with(v -> v.sendBufferBytes = bytes);
  }

  /**
   * What a send does when the buffer is full. By default it blocks its caller for up to the
   * timeout. With {@code false} it fails at once with {@link OverloadedException}.
   */
  public OkuriOptions withBlockWhenFull(boolean block) {
    return with(v -> v.blockWhenFull = block);
  }

  /**
   * The clock that stamps messages and judges deadlines: the system's by default. The thread that
   * runs the queues reads it, so it must neither block nor throw.
   */
  public OkuriOptions withClock(InstantSource clock) {
    return with(v -> v.clock = requireNonNull(clock));
  }

  /** Who hears of faults in the background, besides the log. */
  public OkuriOptions withListener(OkuriListener listener) {
    return with(v -> v.listener = requireNonNull(listener));
  }

  /**
   * What {@link QueueAdmin#status} calls this node, in up to 64 bytes. The default is its process
   * id and host name.
   */
  public OkuriOptions withName(String name) {
    Checks.text("a node's name", name, 64);
    return with(v -> v.name = name);
  }

  /**
   * The slowest poll of an idle queue: once a second by default. A message from another node may
   * wait this long for a receiver, and each poll costs a GET. For the nodes that use a coordinator,
   * its setting counts.
   */
  public OkuriOptions withIdlePoll(Duration interval) {
    Checks.within("the idle poll", interval, Duration.ofMillis(50), Duration.ofHours(1));
    return with(v -> v.idlePoll = interval);
  }

  /**
   * Shares commits with other nodes, through a coordinator. By default a node knows only the
   * bucket.
   */
  public OkuriOptions withPeers(PeerOptions peers) {
    if (peers.listenAddress().isPresent() && peers.advertisedAddress().isEmpty()) {
      throw new IllegalArgumentException(
          "a node that listens on every interface needs an address to advertise to the others");
    }
    return with(v -> v.peers = peers);
  }

  /** Where to look for adapters and the engine. */
  public OkuriOptions withClassLoader(ClassLoader loader) {
    return with(v -> v.classLoader = requireNonNull(loader));
  }

  /**
   * Runs the blocking requests to the store on the caller's executor, which is never shut down. It
   * should run many at once. By default a node has a pool of its own.
   */
  public OkuriOptions withStoreExecutor(Executor executor) {
    return with(v -> v.storeExecutor = requireNonNull(executor));
  }

  /** See {@link #withLinger}. */
  public Duration linger() {
    return values.linger;
  }

  /** See {@link #withTimeout}. */
  public Duration timeout() {
    return values.timeout;
  }

  /** See {@link #withSendBufferBytes}. */
  public long sendBufferBytes() {
    return values.sendBufferBytes;
  }

  /** See {@link #withBlockWhenFull}. */
  public boolean blockWhenFull() {
    return values.blockWhenFull;
  }

  /** See {@link #withClock}. */
  public InstantSource clock() {
    return values.clock;
  }

  /** See {@link #withListener}. */
  public OkuriListener listener() {
    return values.listener;
  }

  /** See {@link #withIdlePoll}. */
  public Duration idlePoll() {
    return values.idlePoll;
  }

  /** See {@link #withPeers}. */
  public Optional<PeerOptions> peers() {
    return Optional.ofNullable(values.peers);
  }

  /** See {@link #withName}. */
  public Optional<String> name() {
    return Optional.ofNullable(values.name);
  }

  /**
   * The loader that was set. Otherwise it is the calling thread's context loader if that sees this
   * copy of okuri, and okuri's own if not.
   */
  public ClassLoader classLoader() {
    if (values.classLoader != null) {
      return values.classLoader;
    }
    ClassLoader context = Thread.currentThread().getContextClassLoader();
    return context != null && seesOkuri(context) ? context : Okuri.class.getClassLoader();
  }

  /** See {@link #withStoreExecutor}. */
  public Optional<Executor> storeExecutor() {
    return Optional.ofNullable(values.storeExecutor);
  }

  private OkuriOptions with(Consumer<Values> change) {
    Values copy = values.copy();
    change.accept(copy);
    return new OkuriOptions(copy);
  }

  private static boolean seesOkuri(ClassLoader loader) {
    try {
      return Class.forName(Okuri.class.getName(), false, loader) == Okuri.class;
    } catch (ClassNotFoundException e) {
      return false;
    }
  }
}
