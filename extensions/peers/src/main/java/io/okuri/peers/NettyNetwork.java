package io.okuri.peers;

import static java.util.Objects.requireNonNullElse;
import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.netty.bootstrap.Bootstrap;
import io.netty.bootstrap.ServerBootstrap;
import io.netty.buffer.ByteBufAllocator;
import io.netty.buffer.UnpooledByteBufAllocator;
import io.netty.channel.Channel;
import io.netty.channel.ChannelFuture;
import io.netty.channel.ChannelInitializer;
import io.netty.channel.ChannelOption;
import io.netty.channel.socket.SocketChannel;
import io.netty.channel.socket.nio.NioServerSocketChannel;
import io.netty.channel.socket.nio.NioSocketChannel;
import io.netty.util.NetUtil;
import io.okuri.OkuriException;
import io.okuri.engine.transport.PeerNetwork;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.security.GeneralSecurityException;
import java.sql.Connection;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeoutException;
import java.util.function.Consumer;
import java.util.function.Function;
import javax.net.ssl.SSLEngine;
import org.jspecify.annotations.Nullable;

/** One node's listening socket and connections. */
@SuppressWarnings("FutureReturnValueIgnored") // A failure ends its connection, which reports it.
final class NettyNetwork implements PeerNetwork {
  private final Consumer<Runnable> loop;
  private final Limits limits;
  private final NetworkThreads threads;
  private final Set<NettyConnection> connections = ConcurrentHashMap.newKeySet();

  /** Netty's default is a pool for the whole JVM, which would keep its memory after a close. */
  private final ByteBufAllocator buffers = new UnpooledByteBufAllocator(false);

  private volatile @Nullable Channel listener;
  private volatile boolean closed;

  NettyNetwork(Consumer<Runnable> loop, Limits limits, NetworkThreads.NameService names) {
    this.loop = loop;
    this.limits = limits;
    this.threads = new NetworkThreads(names);
  }

  @Override
  public Endpoint listen(InetSocketAddress address, Function<Connection, Receiver> onAccept) {
    if (listener != null || closed) {
      throw new IllegalStateException("the network listens already, or is closed");
    }
    NodeKey key = NodeKey.generate();
    Strangers strangers = new Strangers(limits);
    ServerBootstrap server =
        new ServerBootstrap()
            .group(threads.group())
            .channel(NioServerSocketChannel.class)
            .childOption(ChannelOption.ALLOCATOR, buffers)
            .childHandler(
                initializer(
                    socket ->
                        track(NettyConnection.accepted(threads, loop, limits, onAccept, strangers))
                            .attach(socket, key.newEngine())));
    Channel bound = bind(server, address);
    listener = bound;
    return new Endpoint(((InetSocketAddress) bound.localAddress()).getPort(), key.fingerprint());
  }

  @Override
  public Connection connect(InetSocketAddress address, String fingerprint, Receiver receiver) {
    NettyConnection connection = track(NettyConnection.outgoing(threads, loop, limits, receiver));
    threads
        .resolve(address.getHostString())
        .whenCompleteAsync(
            (host, failure) -> {
              if (failure == null) {
                dial(connection, new InetSocketAddress(host, address.getPort()), fingerprint);
              } else {
                connection.abort(failure);
              }
            },
            threads);
    return connection;
  }

  @Override
  public void close() {
    closed = true;
    Channel listening = listener;
    listener = null;
    if (listening != null) {
      listening.close();
    }
    connections.forEach(NettyConnection::close);
    try {
      CompletableFuture.allOf(
              connections.stream().map(NettyConnection::ended).toArray(CompletableFuture<?>[]::new))
          .get(limits.closing().toNanos(), NANOSECONDS);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
    } catch (ExecutionException | TimeoutException e) {
      // What has not left by now is dropped with its socket.
    } finally {
      threads.stop();
    }
  }

  private Channel bind(ServerBootstrap server, InetSocketAddress address) {
    Throwable failure;
    try {
      InetAddress host = threads.resolve(address.getHostString()).join();
      ChannelFuture bound = server.bind(host, address.getPort()).awaitUninterruptibly();
      if (bound.isSuccess()) {
        return bound.channel();
      }
      failure = bound.cause();
    } catch (CompletionException e) {
      failure = requireNonNullElse(e.getCause(), e);
    }
    throw new OkuriException(
        "cannot listen for peers on %s: %s. If another node on this host listens there, have this one only connect"
            .formatted(
                NetUtil.toSocketAddressString(address.getHostString(), address.getPort()),
                failure.getMessage()),
        failure);
  }

  private void dial(NettyConnection connection, InetSocketAddress address, String fingerprint) {
    if (connection.ended().isDone()) {
      return;
    }
    try {
      SSLEngine engine = new PinnedKey(fingerprint).newEngine();
      new Bootstrap()
          .group(threads.group())
          .channel(NioSocketChannel.class)
          .disableResolver()
          .option(ChannelOption.ALLOCATOR, buffers)
          .option(ChannelOption.CONNECT_TIMEOUT_MILLIS, 0)
          .handler(initializer(socket -> connection.attach(socket, engine)))
          .connect(address)
          .addListener(
              connected -> {
                if (!connected.isSuccess()) {
                  connection.abort(connected.cause());
                }
              });
    } catch (GeneralSecurityException | RuntimeException e) {
      connection.abort(e);
    }
  }

  private NettyConnection track(NettyConnection connection) {
    connections.add(connection);
    connection.ended().thenRun(() -> connections.remove(connection));
    if (closed) {
      connection.close();
    }
    return connection;
  }

  private static ChannelInitializer<SocketChannel> initializer(Consumer<SocketChannel> setUp) {
    return new ChannelInitializer<>() {
      @Override
      protected void initChannel(SocketChannel socket) {
        setUp.accept(socket);
      }
    };
  }
}
