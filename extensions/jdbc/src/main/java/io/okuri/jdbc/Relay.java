package io.okuri.jdbc;

import static java.util.Objects.requireNonNull;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.okuri.Durations;
import io.okuri.Okuri;
import io.okuri.OkuriListener;
import java.lang.System.Logger.Level;
import java.sql.SQLException;
import java.time.Duration;
import java.util.concurrent.CountDownLatch;
import javax.sql.DataSource;

/**
 * Sends an {@link Outbox}'s committed rows to their queues, and deletes them. Any number may run,
 * and any may die at any moment. One at a time works on each queue.
 *
 * <p>It rides out faults of the database and the store, and never drops a row. One that cannot be
 * sent keeps its error and is tried again, after 1 second at first and 32 at most. Only the later
 * rows of its group wait for it. A relay creates no queue.
 */
public final class Relay implements AutoCloseable {
  private static final System.Logger LOG = System.getLogger("io.okuri.jdbc");
  private static final Duration REST_AFTER_FAULT = Duration.ofSeconds(1);

  private final OutboxSender sender;
  private final String table;
  private final Duration pollInterval;
  private final Duration stallTimeout;
  private final CountDownLatch closed = new CountDownLatch(1);
  private final Thread thread;

  private Relay(Builder builder) {
    this.sender = builder.sender();
    this.table = builder.table.name();
    this.pollInterval = builder.pollInterval;
    this.stallTimeout = builder.stallTimeout;
    this.thread = new Thread(this::run, "okuri-relay-" + table);
    thread.setDaemon(true);
  }

  /**
   * Stops after the batch in hand, waiting for that up to the {@linkplain Builder#stallTimeout
   * stall timeout}. Close a relay before its node and its data source.
   */
  @Override
  public void close() {
    closed.countDown();
    if (!thread.equals(Thread.currentThread())) {
      try {
        thread.join(stallTimeout.toMillis());
      } catch (InterruptedException e) {
        Thread.currentThread().interrupt();
      }
    }
  }

  private void run() {
    boolean failing = false;
    do {
      try {
        sender.drain(() -> closed.getCount() == 0);
        if (failing) {
          LOG.log(Level.INFO, "the relay of {0} is working again", table);
        }
        failing = false;
      } catch (SQLException | RuntimeException | Error e) {
        // An Error too, since a relay that ended here would leave rows unsent with no further sign.
        LOG.log(
            failing ? Level.DEBUG : Level.WARNING,
            "the relay of " + table + " failed, and will keep trying",
            e);
        failing = true;
      }
    } while (rest(failing ? REST_AFTER_FAULT : pollInterval));
  }

  /** Says false if it is time to stop. */
  private boolean rest(Duration time) {
    try {
      return !closed.await(time.toMillis(), MILLISECONDS);
    } catch (InterruptedException e) {
      return false;
    }
  }

  /** Sets a relay up. Each method refuses a bad value at once. It can start any number. */
  public static final class Builder {
    private static final Duration LONGEST = Duration.ofDays(1);

    private final DataSource database;
    private final OutboxTable table;
    private final Okuri okuri;

    private Duration pollInterval = Duration.ofMillis(200);
    private Duration stallTimeout = Duration.ofMinutes(2);
    private OkuriListener listener = new OkuriListener() {};

    Builder(DataSource database, OutboxTable table, Okuri okuri) {
      this.database = database;
      this.table = table;
      this.okuri = okuri;
    }

    /** How long it rests when there is nothing to send: 200 ms by default. */
    public Builder pollInterval(Duration interval) {
      this.pollInterval = checked("the poll interval", interval, Duration.ofMillis(1));
      return this;
    }

    /**
     * How long a relay that is frozen, or cut off from the database, keeps the others from a queue:
     * 2 minutes by default. Keep it above twice the node's timeout, which a slow batch can take,
     * and below the queue's dedup window.
     */
    public Builder stallTimeout(Duration timeout) {
      this.stallTimeout = checked("the stall timeout", timeout, Duration.ofSeconds(1));
      return this;
    }

    /** Who hears, in {@link OkuriListener#onFault} on the relay's thread, of rows that failed. */
    public Builder listener(OkuriListener listener) {
      this.listener = requireNonNull(listener);
      return this;
    }

    /** Starts a relay on a thread of its own, which does not keep the JVM alive. */
    public Relay start() {
      Relay relay = new Relay(this);
      relay.thread.start();
      return relay;
    }

    /**
     * Relays on this thread until there is nothing more to send just now, for a test or a scheduled
     * task. It passes over queues that another relay is working on.
     *
     * @return how many rows were sent
     */
    public long drain() throws SQLException {
      return sender().drain(Thread.currentThread()::isInterrupted);
    }

    private OutboxSender sender() {
      return new OutboxSender(database, table, okuri, listener, stallTimeout);
    }

    private static Duration checked(String what, Duration value, Duration least) {
      if (value.compareTo(least) < 0 || value.compareTo(LONGEST) > 0) {
        throw new IllegalArgumentException(
            "%s must be from %s to %s"
                .formatted(what, Durations.format(least), Durations.format(LONGEST)));
      }
      return value;
    }
  }
}
