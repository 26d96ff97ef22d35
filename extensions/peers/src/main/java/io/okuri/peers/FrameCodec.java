package io.okuri.peers;

import static java.util.concurrent.TimeUnit.NANOSECONDS;

import io.netty.buffer.ByteBuf;
import io.netty.buffer.Unpooled;
import io.netty.channel.ChannelHandlerContext;
import io.netty.handler.codec.ByteToMessageDecoder;
import io.netty.handler.codec.DecoderException;
import io.netty.handler.codec.TooLongFrameException;
import io.okuri.Durations;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Future;
import java.util.function.IntSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Splits a stream into frames, each of which follows its length in four big-endian bytes. Unlike
 * Netty's own decoder, it has a limit that can change, and a deadline for a frame that has begun.
 */
final class FrameCodec extends ByteToMessageDecoder {
  private final IntSupplier maxBytes;
  private final Duration patience;
  private @Nullable Future<?> deadline;
  private boolean paused;

  FrameCodec(IntSupplier maxBytes, Duration patience) {
    this.maxBytes = maxBytes;
    this.patience = patience;
  }

  static ByteBuf encode(byte[] frame) {
    return Unpooled.wrappedBuffer(Unpooled.copyInt(frame.length), Unpooled.wrappedBuffer(frame));
  }

  /** Stops or resumes reading. A pause is not the sender's fault, so it resets the deadline. */
  void setPaused(ChannelHandlerContext context, boolean paused) {
    this.paused = paused;
    context.channel().config().setAutoRead(!paused);
    updateDeadline(context);
  }

  @Override
  protected void decode(ChannelHandlerContext context, ByteBuf in, List<Object> out) {
    if (in.readableBytes() < Integer.BYTES) {
      return;
    }
    long length = in.getUnsignedInt(in.readerIndex());
    int limit = maxBytes.getAsInt();
    if (length > limit) {
      in.skipBytes(in.readableBytes());
      throw new TooLongFrameException(
          "a frame of %d bytes is over the limit of %d".formatted(length, limit));
    }
    if (in.readableBytes() - Integer.BYTES >= length) {
      byte[] frame = new byte[(int) length];
      in.skipBytes(Integer.BYTES).readBytes(frame);
      cancelDeadline();
      out.add(frame);
    }
  }

  @Override
  public void channelReadComplete(ChannelHandlerContext context) throws Exception {
    updateDeadline(context);
    super.channelReadComplete(context);
  }

  @Override
  protected void handlerRemoved0(ChannelHandlerContext context) {
    cancelDeadline();
  }

  private void updateDeadline(ChannelHandlerContext context) {
    if (paused || actualReadableBytes() == 0) {
      cancelDeadline();
    } else if (deadline == null) {
      deadline =
          context.executor().schedule(() -> expire(context), patience.toNanos(), NANOSECONDS);
    }
  }

  private void expire(ChannelHandlerContext context) {
    context.fireExceptionCaught(
        new DecoderException("a frame took over " + Durations.format(patience) + " to arrive"));
  }

  private void cancelDeadline() {
    if (deadline != null) {
      deadline.cancel(false);
      deadline = null;
    }
  }
}
