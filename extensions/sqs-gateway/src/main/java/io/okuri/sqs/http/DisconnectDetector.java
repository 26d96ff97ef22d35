package io.okuri.sqs.http;

import java.io.IOException;
import java.time.Duration;
import org.eclipse.jetty.io.EndPoint;
import org.eclipse.jetty.server.Request;
import org.eclipse.jetty.util.BufferUtil;
import org.eclipse.jetty.util.thread.Scheduler;
import org.jspecify.annotations.Nullable;

/**
 * Finds out whether a client that is owed a reply has closed its connection.
 *
 * <p>Jetty does not read an HTTP/1.1 connection while a request on it is being handled, so it would
 * not notice. This tries to read it instead, which never blocks.
 */
final class DisconnectDetector {
  private static final Duration INTERVAL = Duration.ofSeconds(1);

  private final EndPoint endPoint;
  private final Scheduler scheduler;
  private Scheduler.@Nullable Task timer;
  private boolean gone;
  private boolean tookByte;
  private boolean stopped;

  DisconnectDetector(Request request) {
    this.endPoint = request.getConnectionMetaData().getConnection().getEndPoint();
    this.scheduler = request.getComponents().getScheduler();
  }

  synchronized boolean isDisconnected() {
    if (!gone && !stopped) {
      try {
        int filled = endPoint.fill(BufferUtil.allocate(1));
        gone = filled < 0;
        tookByte |= filled > 0;
      } catch (IOException reset) {
        gone = true;
      }
    }
    return gone;
  }

  /** Looks every second until it is stopped. */
  synchronized void watch(Runnable action) {
    if (!stopped) {
      timer =
          scheduler.schedule(
              () -> {
                if (isDisconnected()) {
                  action.run();
                } else {
                  watch(action);
                }
              },
              INTERVAL);
    }
  }

  /**
   * Leaves the connection to Jetty.
   *
   * @return whether it can carry another request. It cannot if a look took the start of one that
   *     was pipelined, which the client sends again when the connection closes
   */
  synchronized boolean stop() {
    stopped = true;
    if (timer != null) {
      timer.cancel();
    }
    return !gone && !tookByte;
  }
}
