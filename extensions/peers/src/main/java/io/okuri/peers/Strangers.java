package io.okuri.peers;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.netty.buffer.ByteBuf;
import io.netty.channel.ChannelHandler;
import io.netty.channel.ChannelHandlerContext;
import io.netty.channel.ChannelInboundHandlerAdapter;
import io.okuri.Durations;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.Future;

/**
 * Bounds the accepted connections that are not yet trusted: how many there are, how long they stay
 * and how much they send. Used on the network's thread only.
 */
final class Strangers {
  private final Limits limits;

  /** Oldest first. */
  private final Map<Guard, Future<?>> deadlines = new LinkedHashMap<>();

  Strangers(Limits limits) {
    this.limits = limits;
  }

  /** A handler for the front of a connection's pipeline, which is removed once it is trusted. */
  ChannelHandler guard(NettyConnection connection) {
    return new Guard(connection);
  }

  private final class Guard extends ChannelInboundHandlerAdapter {
    private final NettyConnection connection;
    private long received;

    Guard(NettyConnection connection) {
      this.connection = connection;
    }

    @Override
    public void handlerAdded(ChannelHandlerContext context) {
      if (deadlines.size() >= limits.strangers()) {
        // To refuse the newest would let idle strangers keep every real node out.
        deadlines.keySet().iterator().next().refuse("too many connections wait to be trusted");
      }
      Runnable expire =
          () -> refuse("it was not trusted within " + Durations.format(limits.admission()));
      deadlines.put(
          this, context.executor().schedule(expire, limits.admission().toNanos(), NANOSECONDS));
    }

    @Override
    public void channelRead(ChannelHandlerContext context, Object message) {
      ByteBuf bytes = (ByteBuf) message;
      received += bytes.readableBytes();
      if (received > Limits.STRANGER_BYTES) {
        bytes.release();
        refuse("it sent too much before it was trusted");
      } else {
        context.fireChannelRead(bytes);
      }
    }

    @Override
    public void handlerRemoved(ChannelHandlerContext context) {
      forget();
    }

    private void refuse(String reason) {
      forget();
      connection.abort(reason);
    }

    private void forget() {
      Future<?> deadline = deadlines.remove(this);
      if (deadline != null) {
        deadline.cancel(false);
      }
    }
  }
}
