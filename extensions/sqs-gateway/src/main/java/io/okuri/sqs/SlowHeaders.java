package io.okuri.sqs;

import java.time.Duration;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.eclipse.jetty.io.Connection;
import org.eclipse.jetty.server.ConnectionMetaData;
import org.eclipse.jetty.server.Request;
import org.eclipse.jetty.util.thread.Scheduler;

/**
 * Closes connections that take too long over a request's headers. An idle timeout does not, since
 * each byte starts it again.
 */
final class SlowHeaders implements Connection.Listener {
  /** A connection between requests, which is on the clock once a byte of the next has come. */
  private static final class Between {
    final long bytesIn;
    boolean begun;
    long since = System.nanoTime();

    Between(long bytesIn, boolean begun) {
      this.bytesIn = bytesIn;
      this.begun = begun;
    }
  }

  private final Duration patience;
  private final Map<Connection, Between> waiting = new ConcurrentHashMap<>();

  SlowHeaders(Duration patience) {
    this.patience = patience;
  }

  /** A new connection is on the clock at once, which covers a TLS handshake too. */
  @Override
  public void onOpened(Connection connection) {
    if (connection instanceof ConnectionMetaData) {
      waiting.put(connection, new Between(0, true));
    }
  }

  @Override
  public void onClosed(Connection connection) {
    waiting.remove(connection);
  }

  /** Stops the clock until this request is over. */
  void arrived(Request request) {
    Connection connection = request.getConnectionMetaData().getConnection();
    waiting.remove(connection);
    Request.addCompletionListener(
        request, failure -> waiting.put(connection, new Between(connection.getBytesIn(), false)));
  }

  /** Sweeps until the scheduler stops. */
  void sweepOn(Scheduler scheduler) {
    long now = System.nanoTime();
    waiting.forEach(
        (connection, between) -> {
          if (!between.begun) {
            between.begun = connection.getBytesIn() > between.bytesIn;
            between.since = now;
          }
          boolean overdue = now - between.since > patience.toNanos();
          if ((overdue || !connection.getEndPoint().isOpen())
              && waiting.remove(connection, between)) {
            connection.getEndPoint().close();
          }
        });
    scheduler.schedule(() -> sweepOn(scheduler), patience.dividedBy(5));
  }
}
