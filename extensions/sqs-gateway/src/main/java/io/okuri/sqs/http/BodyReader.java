package io.okuri.sqs.http;

import static java.util.Objects.requireNonNull;

import io.okuri.sqs.protocol.SqsError;
import io.okuri.sqs.protocol.SqsErrorException;
import io.okuri.sqs.protocol.SqsLimits;
import io.okuri.sqs.state.MemoryBudget;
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
  private static final int MAX_DROPPED = 4 * SqsLimits.REQUEST_BYTES;

  private final Request request;
  private final MemoryBudget.Reservation reservation;
  private final CompletableFuture<byte[]> result = new CompletableFuture<>();
  private ByteArrayOutputStream kept = new ByteArrayOutputStream(0);
  private long seen;
  private @Nullable SqsErrorException refusal;

  BodyReader(Request request, MemoryBudget.Reservation reservation) {
    this.request = request;
    this.reservation = reservation;
  }

  /** Drops the body, and then fails for this reason. The first reason stands. */
  synchronized void refuse(SqsErrorException reason) {
    if (refusal == null) {
      refusal = reason;
      kept = new ByteArrayOutputStream(0);
      reservation.close();
    }
  }

  CompletableFuture<byte[]> read(Duration timeout) {
    if (request.getLength() > SqsLimits.REQUEST_BYTES) {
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
        request.getComponents().getScheduler().schedule(() -> giveUp(tooSlow()), timeout);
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
        reservation.endBody();
        result.complete(body);
      }
    }
  }

  /** Memory is charged for what has come, not for what was announced, so a promise costs none. */
  private void take(ByteBuffer bytes) {
    seen += bytes.remaining();
    if (seen > SqsLimits.REQUEST_BYTES) {
      refuse(tooLarge());
    } else if (refusal == null && bytes.hasRemaining()) {
      if (reservation.arrive(bytes.remaining())) {
        kept.writeBytes(BufferUtil.toArray(bytes));
      } else {
        refuse(MemoryBudget.exhausted());
      }
    }
  }

  private synchronized void giveUp(SqsErrorException reason) {
    if (!result.isDone()) {
      refuse(reason);
      result.completeExceptionally(requireNonNull(refusal));
    }
  }

  private static SqsErrorException tooLarge() {
    return SqsError.REQUEST_TOO_LARGE.because("A request may have 7 MiB at most.");
  }

  private static SqsErrorException tooSlow() {
    return SqsError.REQUEST_TIMEOUT.because("The request's body came too slowly.");
  }
}
