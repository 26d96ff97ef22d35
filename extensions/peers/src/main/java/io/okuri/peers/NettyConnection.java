package io.okuri.peers;

import static io.okuri.engine.transport.PeerNetwork.MAX_FRAME_BYTES;
import static io.okuri.engine.transport.PeerNetwork.MAX_UNTRUSTED_FRAME_BYTES;
import static java.util.Objects.requireNonNull;

import io.netty.buffer.Unpooled;
import io.netty.channel.ChannelHandler;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.SimpleChannelInboundHandler;
import io.netty.channel.socket.SocketChannel;
import io.netty.handler.codec.DecoderException;
import io.netty.handler.ssl.NotSslRecordException;
import io.netty.handler.ssl.SslHandler;
import io.netty.handler.ssl.SslHandshakeCompletionEvent;
import io.okuri.engine.transport.PeerNetwork.Connection;
import io.okuri.engine.transport.PeerNetwork.Receiver;
import java.nio.channels.ClosedChannelException;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Future;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.Function;
import javax.net.ssl.SSLEngine;
import org.jspecify.annotations.Nullable;

/**
 * One end of a connection. The methods of {@link Connection} may be called from any thread. All
 * else runs on the network's thread.
 */
@SuppressWarnings("FutureReturnValueIgnored") // A channel's failures reach the handler below.
final class NettyConnection implements Connection {
  private static final String CLOSED_BY_OTHER_END = "the other end closed the connection";

  /** It only ever moves down this list. */
  private enum State {
    /** TLS is not set up yet, so frames are held back. */
    CONNECTING,
    OPEN,
    ENDED
  }

  private final NetworkThreads io;
  private final Limits limits;
  private final Inbox inbox;
  private final FrameCodec decoder;
  private final Queue<byte[]> heldBack = new ArrayDeque<>();
  private final AtomicLong unsentBytes = new AtomicLong();
  private final CompletableFuture<Void> ended = new CompletableFuture<>();

  /** Null at the connecting end. */
  private final @Nullable Function<Connection, Receiver> onAccept;

  private volatile boolean takesFrames = true;
  private State state = State.CONNECTING;

  /** This end was closed, and waits only for its last frames to leave. */
  private boolean closing;

  private @Nullable SocketChannel channel;

  /** Null once the other end is trusted. */
  private @Nullable ChannelHandler guard;

  private NettyConnection(
      NetworkThreads io,
      Consumer<Runnable> loop,
      Limits limits,
      @Nullable Function<Connection, Receiver> onAccept) {
    this.io = io;
    this.limits = limits;
    this.onAccept = onAccept;
    this.inbox = new Inbox(loop, () -> io.execute(this::updateReading));
    this.decoder =
        new FrameCodec(
            () -> guard == null ? MAX_FRAME_BYTES : MAX_UNTRUSTED_FRAME_BYTES, limits.frame());
  }

  static NettyConnection outgoing(
      NetworkThreads io, Consumer<Runnable> loop, Limits limits, Receiver receiver) {
    NettyConnection connection = new NettyConnection(io, loop, limits, null);
    connection.inbox.open(() -> receiver);
    return connection;
  }

  /** The node hears of it only if it completes its handshake. */
  static NettyConnection accepted(
      NetworkThreads io,
      Consumer<Runnable> loop,
      Limits limits,
      Function<Connection, Receiver> onAccept,
      Strangers strangers) {
    NettyConnection connection = new NettyConnection(io, loop, limits, onAccept);
    connection.guard = strangers.guard(connection);
    return connection;
  }

  @Override
  public void send(byte[] frame) {
    if (!takesFrames) {
      return;
    }
    if (frame.length > MAX_FRAME_BYTES) {
      refuse("a frame of %d bytes is too long to send".formatted(frame.length));
    } else if (unsentBytes.addAndGet(Limits.weightOf(frame)) > Limits.UNSENT_BYTES) {
      refuse("the other end does not read what is sent to it");
    } else {
      io.execute(() -> write(frame));
    }
  }

  @Override
  public boolean isBackedUp() {
    return unsentBytes.get() >= MAX_FRAME_BYTES;
  }

  @Override
  public void trust() {
    io.execute(
        () -> {
          if (guard != null && state != State.ENDED) {
            channel().pipeline().remove(guard);
            guard = null;
          }
        });
  }

  @Override
  public void close() {
    takesFrames = false;
    inbox.silence();
    io.execute(this::beginClosing);
  }

  /** Completes once it has no socket and never will. */
  CompletableFuture<Void> ended() {
    return ended;
  }

  /** Gives it its socket. */
  void attach(SocketChannel socket, SSLEngine engine) {
    if (state == State.ENDED) {
      socket.close();
      return;
    }
    channel = socket;
    SslHandler tls = new SslHandler(engine);
    // At the connecting end, the node decides how long to wait.
    tls.setHandshakeTimeoutMillis(onAccept == null ? 0 : limits.handshake().toMillis());
    if (guard != null) {
      socket.pipeline().addLast(guard);
    }
    socket.pipeline().addLast(tls, decoder, new Events());
  }

  void abort(Throwable cause) {
    abort(describe(cause));
  }

  /** Ends it at once, and drops what has not left. */
  void abort(String reason) {
    if (state == State.ENDED) {
      return;
    }
    boolean hasReceiver = onAccept == null || state == State.OPEN;
    state = State.ENDED;
    takesFrames = false;
    heldBack.clear();
    if (hasReceiver) {
      inbox.closed(reason);
    }
    if (channel != null && channel.isOpen()) {
      // From the front of the pipeline, since TLS would wait to take its leave.
      channel.pipeline().context(SslHandler.class).close();
    }
    ended.complete(null);
  }

  private void refuse(String reason) {
    takesFrames = false;
    io.execute(() -> abort(reason));
  }

  private void open() {
    state = State.OPEN;
    if (onAccept != null) {
      inbox.open(() -> onAccept.apply(this));
    }
    while (!heldBack.isEmpty()) {
      write(heldBack.remove());
    }
    if (closing) {
      shutDownOutput();
    }
  }

  private void write(byte[] frame) {
    if (state == State.CONNECTING) {
      heldBack.add(frame);
    } else if (state == State.OPEN) {
      int weight = Limits.weightOf(frame);
      channel()
          .writeAndFlush(FrameCodec.encode(frame))
          .addListener(
              written -> {
                unsentBytes.addAndGet(-weight);
                if (written.isSuccess()) {
                  updateReading();
                } else {
                  abort(written.cause());
                }
              });
      updateReading();
    }
  }

  /**
   * Only the accepting end stops reading when it is backed up. If both did, each could wait for the
   * other for ever.
   */
  private void updateReading() {
    if (state == State.OPEN) {
      boolean paused = !closing && (inbox.isFull() || (onAccept != null && isBackedUp()));
      decoder.setPaused(channel().pipeline().context(decoder), paused);
    }
  }

  private void beginClosing() {
    if (closing || state == State.ENDED) {
      return;
    }
    closing = true;
    if (state == State.OPEN) {
      shutDownOutput();
    } else if (heldBack.isEmpty()) {
      abort("it was closed");
      return;
    }
    Future<?> deadline = io.schedule(() -> abort("it was closed"), limits.closing());
    ended.thenRun(() -> deadline.cancel(false));
  }

  /**
   * Ends the stream once the last frame has left, and reads on until the other end closes too. To
   * close a socket with bytes unread would reset it, and could lose the last frames.
   */
  private void shutDownOutput() {
    if (state == State.OPEN) {
      updateReading();
      SocketChannel socket = channel();
      socket.writeAndFlush(Unpooled.EMPTY_BUFFER).addListener(written -> socket.shutdownOutput());
    }
  }

  private SocketChannel channel() {
    return requireNonNull(channel);
  }

  private static String describe(Throwable failure) {
    Throwable cause =
        failure instanceof DecoderException && failure.getCause() != null
            ? failure.getCause()
            : failure;
    if (cause instanceof NotSslRecordException) {
      return "the other end does not speak TLS"; // Netty's own message would quote its bytes.
    }
    if (cause instanceof ClosedChannelException) {
      return CLOSED_BY_OTHER_END;
    }
    return cause.getMessage() == null ? cause.toString() : cause.getMessage();
  }

  private final class Events extends SimpleChannelInboundHandler<byte[]> {
    @Override
    protected void channelRead0(ChannelHandlerContext context, byte[] frame) {
      if (state == State.OPEN) {
        inbox.frame(frame);
        updateReading();
      }
    }

    @Override
    public void userEventTriggered(ChannelHandlerContext context, Object event) {
      if (event instanceof SslHandshakeCompletionEvent handshake && state == State.CONNECTING) {
        if (handshake.isSuccess()) {
          open();
        } else {
          abort(handshake.cause());
        }
      }
    }

    @Override
    public void exceptionCaught(ChannelHandlerContext context, Throwable cause) {
      abort(cause);
    }

    @Override
    public void channelInactive(ChannelHandlerContext context) {
      abort(CLOSED_BY_OTHER_END);
    }
  }
}
