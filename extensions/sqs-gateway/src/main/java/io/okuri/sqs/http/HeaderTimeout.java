package io.okuri.sqs.http;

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
final class HeaderTimeout implements Connection.Listener {
  /** A connection between requests, whose timeout starts with the first byte of the next. */
  private static final class IdleConnection {
    final long bytesIn;
    boolean begun;
    long since = System.nanoTime();

    IdleConnection(long bytesIn, boolean begun) {
      this.bytesIn = bytesIn;
      this.begun = begun;
    }
  }

  private final Duration timeout;
  private final Map<Connection, IdleConnection> waiting = new ConcurrentHashMap<>();

  HeaderTimeout(Duration timeout) {
    this.timeout = timeout;
  }

  /** A new connection is on the clock at once, which covers a TLS handshake too. */
  @Override
  public void onOpened(Connection connection) {
    if (connection instanceof ConnectionMetaData) {
      waiting.put(connection, new IdleConnection(0, true));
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
        request,
        failure -> waiting.put(connection, new IdleConnection(connection.getBytesIn(), false)));
  }

  /** Sweeps until the scheduler stops. */
  void sweepOn(Scheduler scheduler) {
    long now = System.nanoTime();
    waiting.forEach(
        (connection, idle) -> {
          if (!idle.begun) {
            idle.begun = connection.getBytesIn() > idle.bytesIn;
            idle.since = now;
          }
          boolean overdue = now - idle.since > timeout.toNanos();
          if ((overdue || !connection.getEndPoint().isOpen()) && waiting.remove(connection, idle)) {
            connection.getEndPoint().close();
          }
        });
    scheduler.schedule(() -> sweepOn(scheduler), timeout.dividedBy(5));
  }
}
