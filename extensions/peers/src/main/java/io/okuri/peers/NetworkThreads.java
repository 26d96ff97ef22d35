package io.okuri.peers;

import static java.util.concurrent.TimeUnit.NANOSECONDS;
import static java.util.concurrent.TimeUnit.SECONDS;

import io.netty.channel.EventLoopGroup;
import io.netty.channel.nio.NioEventLoopGroup;
import io.netty.util.NetUtil;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.time.Duration;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.concurrent.Future;
import java.util.concurrent.RejectedExecutionException;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.atomic.AtomicInteger;

/**
 * A network's threads: one for all its sockets, and a few that look names up, since that blocks.
 * Each starts when it is first needed.
 */
final class NetworkThreads implements Executor {
  private static final int RESOLVERS = 4;
  private static final int WAITING_LOOK_UPS = 64;
  private static final Duration RESOLVER_IDLE_LIFE = Duration.ofSeconds(30);
  private static final Duration STOP_PATIENCE = Duration.ofSeconds(5);

  /** Looks a host's name up. */
  interface NameService {
    InetAddress resolve(String host) throws UnknownHostException;
  }

  private final NameService names;
  private final EventLoopGroup sockets = new NioEventLoopGroup(1, daemons("peers"));
  private final ThreadPoolExecutor resolvers =
      new ThreadPoolExecutor(
          RESOLVERS,
          RESOLVERS,
          RESOLVER_IDLE_LIFE.toSeconds(),
          SECONDS,
          new ArrayBlockingQueue<>(WAITING_LOOK_UPS),
          daemons("resolver"));

  NetworkThreads(NameService names) {
    this.names = names;
    resolvers.allowCoreThreadTimeOut(true);
  }

  EventLoopGroup group() {
    return sockets;
  }

  /** Runs a task on the sockets' thread, after those before it, unless that has stopped. */
  @Override
  public void execute(Runnable task) {
    try {
      sockets.execute(task);
    } catch (RejectedExecutionException stopped) {
      // Every connection has ended, so nothing is left to act on.
    }
  }

  Future<?> schedule(Runnable task, Duration delay) {
    return sockets.schedule(task, delay.toNanos(), NANOSECONDS);
  }

  CompletableFuture<InetAddress> resolve(String host) {
    InetAddress literal = NetUtil.createInetAddressFromIpAddressString(host);
    if (literal != null) {
      return CompletableFuture.completedFuture(literal);
    }
    CompletableFuture<InetAddress> address = new CompletableFuture<>();
    try {
      resolvers.execute(
          () -> {
            try {
              address.complete(names.resolve(host));
            } catch (UnknownHostException | RuntimeException e) {
              address.completeExceptionally(new UnknownHostException("unknown host " + host));
            }
          });
    } catch (RejectedExecutionException full) {
      address.completeExceptionally(new UnknownHostException("too many names wait to be resolved"));
    }
    return address;
  }

  /** Closes any socket that is left. A look-up cannot be interrupted, so it is not waited for. */
  void stop() {
    resolvers.shutdownNow();
    var unused = sockets.shutdownGracefully(0, STOP_PATIENCE.toSeconds(), SECONDS);
    try {
      sockets.awaitTermination(STOP_PATIENCE.toSeconds(), SECONDS);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    }
  }

  private static ThreadFactory daemons(String role) {
    ClassLoader loader = Thread.currentThread().getContextClassLoader();
    AtomicInteger count = new AtomicInteger();
    return task -> {
      String name = "okuri-" + role + "-" + count.incrementAndGet();
      Thread thread = new Thread(null, task, name, 0, /* inheritThreadLocals= */ false);
      thread.setDaemon(true);
      thread.setContextClassLoader(loader);
      return thread;
    };
  }
}
