package io.okuri.jdbc;

import io.okuri.Message;
import io.okuri.QueueName;
import java.sql.Array;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Types;
import java.time.Duration;
import java.time.Instant;
import java.time.OffsetDateTime;
import java.time.ZoneOffset;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Optional;
import java.util.UUID;

/**
 * The outbox's SQL.
 *
 * <p>Numbers from a sequence commit out of order, so there is no cursor that a slow transaction
 * could fall behind: a row is pending until it is deleted. If A committed before B was inserted,
 * then A has the lower number and every snapshot with B has A too, unless A has been sent. So it is
 * enough for order that {@link #due} gives a <em>prefix</em> of each group's visible rows, and that
 * the prefix is sent without a gap. That holds for any number of relays, however stale their rows
 * are. The {@linkplain #tryLock lock} only saves them from doing the same work.
 */
final class OutboxTable {
  private static final int BATCH_ROWS = 1000;
  private static final int BATCH_BYTES = 8 << 20;

  /** {@code CACHE 1} keeps numbers rising in time across connections. */
  private static final String DDL =
      """
      CREATE TABLE {table} (
        seq           bigint GENERATED ALWAYS AS IDENTITY (CACHE 1) PRIMARY KEY,
        id            uuid NOT NULL,
        queue         text NOT NULL,
        message_group text,
        body          bytea NOT NULL,
        attributes    text[] NOT NULL CHECK (array_ndims(attributes) = 1),
        delay_millis  bigint,
        run_at        timestamptz,
        enqueued_at   timestamptz NOT NULL DEFAULT clock_timestamp(),
        failures      integer NOT NULL DEFAULT 0,
        retry_at      timestamptz NOT NULL DEFAULT '-infinity',
        error         text
      );
      CREATE INDEX "{name}_due" ON {table} (queue, retry_at, seq);
      CREATE INDEX "{name}_failed" ON {table} (queue, message_group, seq)
        WHERE retry_at > '-infinity';
      """;

  private static final String INSERT =
      """
      INSERT INTO {table} (id, queue, message_group, body, attributes, delay_millis, run_at)
      VALUES (?, ?, ?, ?, ?, ?, ?)
      """;

  /** Hops through the index from one name to the next, where DISTINCT would read every row. */
  private static final String QUEUES =
      """
      WITH RECURSIVE names (queue) AS (
        SELECT min(queue) FROM {table}
        UNION ALL
        SELECT (SELECT min(queue) FROM {table} WHERE queue > n.queue)
        FROM names n WHERE n.queue IS NOT NULL)
      SELECT queue FROM names n
      WHERE (SELECT min(retry_at) FROM {table} WHERE queue = n.queue) <= now()
      """;

  private static final String LOCK =
      """
      SELECT pg_try_advisory_xact_lock(?::regclass::oid::integer, ?),
             set_config('idle_in_transaction_session_timeout', ?, true)
      """;

  /**
   * Rows that have never failed come first, so no number of bad ones can starve them. A row is left
   * out if an earlier one of its group would sort after it, which makes each group's part a prefix.
   * NOT EXISTS would become a join of each blocked row with every failed one of its group, where
   * this is one probe of an index.
   */
  private static final String DUE =
      """
      SELECT seq, id, message_group, body, attributes, delay_millis, run_at, failures,
             enqueued_at, statement_timestamp() AS read_at
      FROM (
        SELECT *, sum(size) OVER (ORDER BY retry_at, seq) - size AS bytes_before
        FROM (
          SELECT *, octet_length(body) + octet_length(attributes::text) AS size
          FROM {table} o
          WHERE queue = ? AND retry_at <= now() AND (
            SELECT earlier.seq FROM {table} earlier
            WHERE earlier.queue = o.queue AND earlier.message_group = o.message_group
              AND earlier.seq < o.seq
              AND earlier.retry_at > o.retry_at AND earlier.retry_at > '-infinity'
            ORDER BY earlier.seq DESC LIMIT 1) IS NULL
          ORDER BY retry_at, seq
          LIMIT ?) candidates) sized
      WHERE bytes_before < ?
      ORDER BY retry_at, seq
      """;

  private static final String FIND = "SELECT FROM {table} WHERE queue = ? AND id = ?";

  private static final String DELETE = "DELETE FROM {table} WHERE seq = ANY (?)";

  private static final String POSTPONE =
      """
      UPDATE {table}
      SET failures = failures + 1, error = ?,
          retry_at = statement_timestamp() + ? * interval '1 millisecond'
      WHERE seq = ANY (?)
      """;

  private static final String BACKLOG =
      """
      SELECT count(*), count(*) FILTER (WHERE failures > 0),
             (extract(epoch FROM clock_timestamp() - min(enqueued_at)) * 1000)::bigint
      FROM {table}
      """;

  private final TableName table;

  OutboxTable(TableName table) {
    this.table = table;
  }

  String name() {
    return table.name();
  }

  String ddl() {
    return table.sql(DDL);
  }

  void create(Connection connection) throws SQLException {
    table.create(connection, ddl());
  }

  /** Not a JDBC batch, whose exception would quote the body. */
  void insert(Connection connection, UUID id, QueueName queue, Message message)
      throws SQLException {
    byte[] body = message.body();
    Object[] attributes = OutboxRow.attributesOf(message).toArray(String[]::new);
    try (PreparedStatement insert = connection.prepareStatement(table.sql(INSERT))) {
      insert.setObject(1, id);
      insert.setString(2, queue.value());
      insert.setString(3, message.group().orElse(null));
      insert.setBytes(4, body);
      insert.setArray(5, connection.createArrayOf("text", attributes));
      insert.setObject(6, message.delay().map(Duration::toMillis).orElse(null), Types.BIGINT);
      insert.setObject(
          7,
          message.runAt().map(OutboxTable::storable).orElse(null),
          Types.TIMESTAMP_WITH_TIMEZONE);
      insert.executeUpdate();
    }
  }

  boolean contains(Connection connection, QueueName queue, UUID id) throws SQLException {
    try (PreparedStatement query = connection.prepareStatement(table.sql(FIND))) {
      query.setString(1, queue.value());
      query.setObject(2, id);
      try (ResultSet result = query.executeQuery()) {
        return result.next();
      }
    }
  }

  /** The queues that may have rows due. */
  List<String> queues(Connection connection) throws SQLException {
    try (PreparedStatement query = connection.prepareStatement(table.sql(QUEUES));
        ResultSet result = query.executeQuery()) {
      List<String> queues = new ArrayList<>();
      while (result.next()) {
        queues.add(result.getString(1));
      }
      return queues;
    }
  }

  /**
   * Takes a queue's rows for this transaction, unless another relay has them. If this one then
   * falls silent for {@code stallTimeout}, the server ends its session.
   */
  boolean tryLock(Connection connection, String queue, Duration stallTimeout) throws SQLException {
    try (PreparedStatement query = connection.prepareStatement(LOCK)) {
      query.setString(1, table.quoted());
      query.setInt(2, queue.hashCode());
      query.setString(3, stallTimeout.toMillis() + "ms");
      try (ResultSet result = query.executeQuery()) {
        return result.next() && result.getBoolean(1);
      }
    }
  }

  /** A bounded batch of a queue's rows, with each group's in order. */
  List<OutboxRow> due(Connection connection, String queue) throws SQLException {
    try (PreparedStatement query = connection.prepareStatement(table.sql(DUE))) {
      query.setString(1, queue);
      query.setInt(2, BATCH_ROWS);
      query.setInt(3, BATCH_BYTES);
      try (ResultSet result = query.executeQuery()) {
        List<OutboxRow> rows = new ArrayList<>();
        while (result.next()) {
          rows.add(row(result));
        }
        return rows;
      }
    }
  }

  void delete(Connection connection, List<OutboxRow> rows) throws SQLException {
    try (PreparedStatement delete = connection.prepareStatement(table.sql(DELETE))) {
      delete.setArray(1, numbers(connection, rows));
      delete.executeUpdate();
    }
  }

  /** Records a failure, and holds the rows and the rest of their groups back for {@code wait}. */
  void postpone(Connection connection, List<OutboxRow> rows, String error, Duration wait)
      throws SQLException {
    try (PreparedStatement update = connection.prepareStatement(table.sql(POSTPONE))) {
      update.setString(1, error.replace('\0', '?'));
      update.setLong(2, wait.toMillis());
      update.setArray(3, numbers(connection, rows));
      update.executeUpdate();
    }
  }

  Outbox.Backlog backlog(Connection connection) throws SQLException {
    try (PreparedStatement query = connection.prepareStatement(table.sql(BACKLOG));
        ResultSet result = query.executeQuery()) {
      result.next();
      return new Outbox.Backlog(
          result.getLong(1),
          result.getLong(2),
          Optional.ofNullable(result.getObject(3, Long.class)).map(Duration::ofMillis));
    }
  }

  private static OutboxRow row(ResultSet result) throws SQLException {
    Long delay = result.getObject("delay_millis", Long.class);
    OffsetDateTime runAt = result.getObject("run_at", OffsetDateTime.class);
    Object attributes = result.getArray("attributes").getArray();
    return new OutboxRow(
        result.getLong("seq"),
        result.getObject("id", UUID.class),
        result.getString("message_group"),
        result.getBytes("body"),
        Arrays.asList((String[]) attributes),
        delay == null ? null : Duration.ofMillis(delay),
        runAt == null ? null : runAt.toInstant(),
        Duration.between(
            result.getObject("enqueued_at", OffsetDateTime.class),
            result.getObject("read_at", OffsetDateTime.class)),
        result.getInt("failures"));
  }

  private static Array numbers(Connection connection, List<OutboxRow> rows) throws SQLException {
    return connection.createArrayOf(
        "bigint", rows.stream().map(OutboxRow::seq).toArray(Long[]::new));
  }

  /** Every past time means "at once", and the column cannot hold the earliest of them. */
  private static OffsetDateTime storable(Instant time) {
    return (time.isBefore(Instant.EPOCH) ? Instant.EPOCH : time).atOffset(ZoneOffset.UTC);
  }
}
