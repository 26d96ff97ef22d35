package io.okuri.sqs;

import static java.util.Objects.requireNonNull;

import java.io.ByteArrayOutputStream;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeoutException;
import org.eclipse.jetty.io.Content;
import org.eclipse.jetty.server.Request;
import org.eclipse.jetty.util.BufferUtil;
import org.eclipse.jetty.util.thread.Scheduler;
import org.jspecify.annotations.Nullable;

/**
 * Reads a request's body as it comes, with no thread, and within limits of size, time and memory.
 *
 * <p>A body that is refused is still read and dropped. A client that is cut off while it writes
 * sees a broken connection, and never the error.
 */
final class BodyReader implements Runnable {
  /** Room for the largest message with each byte written as a six-character escape. */
  static final int MAX_BYTES = 7 << 20;

  private static final int MAX_DROPPED = 4 * MAX_BYTES;

  private final Request request;
  private final Budget.Share share;
  private final CompletableFuture<byte[]> result = new CompletableFuture<>();
  private ByteArrayOutputStream kept = new ByteArrayOutputStream(0);
  private long seen;
  private @Nullable Refusal refusal;

  BodyReader(Request request, Budget.Share share) {
    this.request = request;
    this.share = share;
  }

  /** Drops the body, and then fails for this reason. The first reason stands. */
  synchronized void refuse(Refusal reason) {
    if (refusal == null) {
      refusal = reason;
      kept = new ByteArrayOutputStream(0);
      share.close();
    }
  }

  CompletableFuture<byte[]> read(Duration patience) {
    if (request.getLength() > MAX_BYTES) {
      refuse(tooLarge());
    }
    if (request.getLength() > MAX_DROPPED) {
      giveUp(tooLarge());
      return result;
    }
    run();
    if (result.isDone()) {
      return result;
    }
    Scheduler.Task timer =
        request.getComponents().getScheduler().schedule(() -> giveUp(tooSlow()), patience);
    return result.whenComplete((body, failure) -> timer.cancel());
  }

  /** The lock keeps a read from overlapping the reply that a timeout causes. */
  @Override
  public synchronized void run() {
    while (!result.isDone()) {
      Content.Chunk chunk = request.read();
      if (chunk == null) {
        request.demand(this);
        return;
      }
      if (Content.Chunk.isFailure(chunk)) {
        giveUp(
            chunk.getFailure() instanceof TimeoutException
                ? tooSlow()
                : SqsError.MALFORMED.because("The body is incomplete."));
        return;
      }
      take(chunk.getByteBuffer());
      boolean last = chunk.isLast();
      chunk.release();
      if (refusal != null && (last || seen > MAX_DROPPED)) {
        result.completeExceptionally(refusal);
      } else if (last) {
        byte[] body = kept.toByteArray();
        kept = new ByteArrayOutputStream(0);
        share.endBody();
        result.complete(body);
      }
    }
  }

  /** Memory is charged for what has come, not for what was announced, so a promise costs none. */
  private void take(ByteBuffer bytes) {
    seen += bytes.remaining();
    if (seen > MAX_BYTES) {
      refuse(tooLarge());
    } else if (refusal == null && bytes.hasRemaining()) {
      if (share.arrive(bytes.remaining())) {
        kept.writeBytes(BufferUtil.toArray(bytes));
      } else {
        refuse(Budget.exhausted());
      }
    }
  }

  private synchronized void giveUp(Refusal reason) {
    if (!result.isDone()) {
      refuse(reason);
      result.completeExceptionally(requireNonNull(refusal));
    }
  }

  private static Refusal tooLarge() {
    return SqsError.REQUEST_TOO_LARGE.because("A request may have 7 MiB at most.");
  }

  private static Refusal tooSlow() {
    return SqsError.REQUEST_TIMEOUT.because("The request's body came too slowly.");
  }
}
