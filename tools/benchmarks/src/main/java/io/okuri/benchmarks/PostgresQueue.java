package io.okuri.benchmarks;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.util.concurrent.TimeUnit.MILLISECONDS;

import io.okuri.benchmarks.load.Ledger;
import io.okuri.benchmarks.load.ParallelTasks;
import io.okuri.benchmarks.load.Workload;
import io.okuri.fixtures.postgres.PostgresDatabase;
import java.nio.ByteBuffer;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Semaphore;
import org.postgresql.PGConnection;
import org.postgresql.PGStatement;
import org.postgresql.copy.CopyIn;

/** One flat-out run of a {@code SKIP LOCKED} queue, with every commit synced. */
final class PostgresQueue {
  /** How a consumer holds its messages while it handles them. */
  enum Style {
    /** By a committed visibility timeout, with a second commit for the ack, as okuri does. */
    CLAIM_THEN_ACK(
        "UPDATE queue SET visible_at = now() + interval '30 s' WHERE ctid = ANY (ARRAY(%s))"),
    /** By an open transaction that has deleted them, which ties up its connection meanwhile. */
    ONE_TRANSACTION("DELETE FROM queue WHERE ctid = ANY (ARRAY(%s))");

    private final String receive;

    Style(String change) {
      String ready =
          "SELECT ctid FROM queue WHERE visible_at <= now() ORDER BY id LIMIT ?"
              + " FOR UPDATE SKIP LOCKED";
      receive = change.replace("%s", ready) + " RETURNING id, body";
    }
  }

  /**
   * Bodies are neither compressed nor moved out of line. Only the id is indexed, and pages keep
   * room for a second version of each row, so a claim does not touch the index.
   */
  private static final String SCHEMA =
      """
      DROP TABLE IF EXISTS queue;
      CREATE TABLE queue (
        id bigint GENERATED ALWAYS AS IDENTITY (CACHE 1000) PRIMARY KEY,
        visible_at timestamptz NOT NULL DEFAULT now(),
        body bytea STORAGE PLAIN NOT NULL
      ) WITH (fillfactor = %d, autovacuum_vacuum_cost_delay = 0, vacuum_truncate = off);
      CHECKPOINT
      """;

  /** The signature of a binary COPY, then no flags and no extension. */
  private static final byte[] COPY_HEADER =
      "PGCOPY\n\377\r\n\0\0\0\0\0\0\0\0\0".getBytes(ISO_8859_1);

  private static final int PRODUCERS = 2;
  private static final int CONSUMERS = 2;

  private final PostgresDatabase database;
  private final Style style;
  private final int batch;
  private final Ledger ledger = new Ledger(Workload.BODY_BYTES);
  private final Semaphore allowance = new Semaphore(Workload.IN_FLIGHT);
  private final CountDownLatch producing = new CountDownLatch(PRODUCERS);

  private PostgresQueue(PostgresDatabase database, Style style, int batch) {
    this.database = database;
    this.style = style;
    this.batch = batch;
  }

  static PostgresQueue inNewTable(PostgresDatabase database, Style style, int batch)
      throws SQLException {
    try (Connection connection = database.connect();
        Statement statement = connection.createStatement()) {
      statement.execute(SCHEMA.formatted(style == Style.CLAIM_THEN_ACK ? 50 : 100));
      return new PostgresQueue(database, style, batch);
    }
  }

  /** Messages sent, handled and acked a second. */
  double rate(Duration time) throws SQLException, InterruptedException {
    try (Connection connection = database.connect();
        Statement statement = connection.createStatement()) {
      double rate = run(time);
      try (ResultSet left = statement.executeQuery("SELECT FROM queue LIMIT 1")) {
        if (left.next()) {
          throw new IllegalStateException("messages were handled but not acked");
        }
      }
      return rate;
    }
  }

  private double run(Duration time) throws InterruptedException {
    long start = System.nanoTime();
    List<Callable<Long>> tasks = new ArrayList<>();
    for (int i = 0; i < PRODUCERS; i++) {
      tasks.add(() -> produce(start + time.toNanos()));
    }
    for (int i = 0; i < CONSUMERS; i++) {
      tasks.add(this::consume);
    }
    long end =
        ParallelTasks.run(tasks).stream()
            .mapToLong(finished -> finished - start)
            .max()
            .orElseThrow();
    ledger.awaitAll(Duration.ZERO);
    return ledger.arrived() * 1e9 / end;
  }

  /** Sends by binary COPY until the end, and says when it finished. */
  private long produce(long end) throws SQLException, InterruptedException {
    int rowBytes = Short.BYTES + Integer.BYTES + Workload.BODY_BYTES;
    ByteBuffer rows = ByteBuffer.allocate(COPY_HEADER.length + batch * rowBytes + Short.BYTES);
    try (Connection connection = database.connect()) {
      do {
        allowance.acquire(batch);
        rows.clear().put(COPY_HEADER);
        for (int i = 0; i < batch; i++) {
          rows.putShort((short) 1).putInt(Workload.BODY_BYTES).put(ledger.issue(0));
        }
        rows.putShort((short) -1);
        CopyIn copy =
            connection
                .unwrap(PGConnection.class)
                .getCopyAPI()
                .copyIn("COPY queue (body) FROM STDIN (FORMAT binary)");
        copy.writeToCopy(rows.array(), 0, rows.position());
        copy.endCopy();
      } while (System.nanoTime() - end < 0);
    }
    producing.countDown();
    return System.nanoTime();
  }

  /** Receives until nothing is left to claim, and says when it finished. */
  private long consume() throws SQLException, InterruptedException {
    try (Connection connection = database.connect();
        Statement settings = connection.createStatement();
        PreparedStatement receive = connection.prepareStatement(style.receive);
        PreparedStatement ack =
            connection.prepareStatement("DELETE FROM queue WHERE id = ANY (?)")) {
      // The statistics of a table that is always nearly empty would lead the planner to scan it.
      settings.execute("SET enable_seqscan = off; SET enable_bitmapscan = off; SET jit = off");
      connection.setAutoCommit(style == Style.CLAIM_THEN_ACK);
      receive.unwrap(PGStatement.class).setPrepareThreshold(-1); // Binary results from the start.
      receive.setInt(1, batch);
      while (true) {
        boolean allSent = producing.getCount() == 0;
        long[] ids = handle(receive);
        if (style == Style.ONE_TRANSACTION) {
          connection.commit();
        } else if (ids.length > 0) {
          ack.setObject(1, ids);
          ack.executeUpdate();
        }
        if (ids.length == 0) {
          if (allSent) {
            return System.nanoTime();
          }
          MILLISECONDS.sleep(2);
        }
      }
    }
  }

  private long[] handle(PreparedStatement receive) throws SQLException {
    List<Long> ids = new ArrayList<>(batch);
    try (ResultSet rows = receive.executeQuery()) {
      while (rows.next()) {
        ids.add(rows.getLong(1));
        if (ledger.arrive(rows.getBytes(2))) {
          allowance.release();
        }
      }
    }
    ledger.check();
    return ids.stream().mapToLong(Long::longValue).toArray();
  }
}
