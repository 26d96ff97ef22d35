package com.example.pgstore;

import com.zaxxer.hikari.HikariDataSource;
import io.okuri.StoreException;
import io.okuri.StoreException.Kind;
import io.okuri.spi.ConditionalObjectStore;
import io.okuri.spi.KeyPage;
import io.okuri.spi.ReadResult;
import io.okuri.spi.StoreDescription;
import io.okuri.spi.StoreLimits;
import io.okuri.spi.StoredObject;
import io.okuri.spi.Version;
import io.okuri.spi.WriteResult;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Objects as the rows of the table {@code okuri_objects}. Each request is one statement. */
public final class PgStore implements ConditionalObjectStore {
  private static final int PAGE = 1_000;

  private final HikariDataSource pool;

  private interface Column<T> {
    T of(ResultSet row) throws SQLException;
  }

  /** Takes over a pool whose connections commit each statement. */
  public PgStore(HikariDataSource pool) {
    this.pool = pool;
  }

  @Override
  public Optional<StoredObject> read(String key) {
    String sql = "SELECT body, version FROM okuri_objects WHERE key = ?";
    Column<StoredObject> object =
        row -> new StoredObject(row.getBytes(1), new Version(row.getString(2)));
    return query("read " + key, object, sql, key).stream().findFirst();
  }

  @Override
  public ReadResult readIfChanged(String key, Version known) {
    String sql =
        "SELECT CASE WHEN version <> ? THEN body END, version FROM okuri_objects WHERE key = ?";
    Column<ReadResult> result =
        row ->
            row.getString(2).equals(known.token())
                ? new ReadResult.Unchanged()
                : new StoredObject(row.getBytes(1), new Version(row.getString(2)));
    List<ReadResult> found = query("read " + key, result, sql, known.token(), key);
    return found.isEmpty() ? new ReadResult.Absent() : found.get(0);
  }

  @Override
  public Optional<byte[]> readRange(String key, long offset, int length) {
    int from = (int) Math.min(offset, Integer.MAX_VALUE - 1) + 1; // SQL counts from one.
    String sql = "SELECT substr(body, ?, ?) FROM okuri_objects WHERE key = ?";
    return query("read " + key, row -> row.getBytes(1), sql, from, length, key).stream()
        .findFirst();
  }

  @Override
  public WriteResult create(String key, byte[] body) {
    String version = UUID.randomUUID().toString();
    String sql = "INSERT INTO okuri_objects VALUES (?, ?, ?) ON CONFLICT DO NOTHING";
    return write("create " + key, version, sql, key, version, body);
  }

  @Override
  public WriteResult replace(String key, Version expected, byte[] body) {
    String version = UUID.randomUUID().toString();
    String sql = "UPDATE okuri_objects SET version = ?, body = ? WHERE key = ? AND version = ?";
    return write("replace " + key, version, sql, version, body, key, expected.token());
  }

  @Override
  public void delete(List<String> keys) {
    String sql = "DELETE FROM okuri_objects WHERE key = ANY (?) RETURNING key";
    Object array = keys.toArray(String[]::new);
    query("delete " + keys.size() + " keys", row -> row.getString(1), sql, array);
  }

  /** LIKE would take '_' for a wildcard, and an OFFSET would skip keys after a delete. */
  @Override
  public KeyPage list(String prefix, @Nullable String pageToken) {
    String sql =
        "SELECT key FROM okuri_objects WHERE starts_with(key, ?) AND key > ? ORDER BY key LIMIT ?";
    String after = pageToken == null ? prefix : pageToken;
    List<String> keys = query("list " + prefix, row -> row.getString(1), sql, prefix, after, PAGE);
    return new KeyPage(
        keys, keys.size() < PAGE ? Optional.empty() : Optional.of(keys.get(PAGE - 1)));
  }

  @Override
  public StoreLimits limits() {
    return StoreLimits.none();
  }

  @Override
  public StoreDescription describe() {
    String sql = "SELECT current_setting('server_version'), now()";
    List<String> caveats = List.of("A failover to an asynchronous replica loses commits.");
    Column<StoreDescription> description =
        row ->
            new StoreDescription(
                "PostgreSQL " + row.getString(1) + " at " + pool.getJdbcUrl(),
                Optional.of(row.getTimestamp(2).toInstant()),
                List.of(),
                caveats);
    return query("describe the server", description, sql).get(0);
  }

  @Override
  public void close() {
    pool.close();
  }

  private WriteResult write(String what, String version, String sql, Object... values) {
    boolean sent = false;
    try (Connection connection = pool.getConnection();
        PreparedStatement statement = prepare(connection, sql, values)) {
      sent = true;
      return statement.executeUpdate() == 1
          ? new WriteResult.Applied(new Version(version))
          : new WriteResult.Refused();
    } catch (SQLException e) {
      StoreException failure = failure(what, e);
      // Unless the server itself turned the statement down, it may have committed.
      if (sent && failure.isRetryable()) {
        return new WriteResult.Unknown(failure);
      }
      throw failure;
    }
  }

  private <T> List<T> query(String what, Column<T> column, String sql, Object... values) {
    try (Connection connection = pool.getConnection();
        PreparedStatement statement = prepare(connection, sql, values);
        ResultSet rows = statement.executeQuery()) {
      List<T> found = new ArrayList<>();
      while (rows.next()) {
        found.add(column.of(rows));
      }
      return found;
    } catch (SQLException e) {
      throw failure(what, e);
    }
  }

  private static PreparedStatement prepare(Connection connection, String sql, Object... values)
      throws SQLException {
    PreparedStatement statement = connection.prepareStatement(sql);
    for (int i = 0; i < values.length; i++) {
      statement.setObject(i + 1, values[i]);
    }
    return statement;
  }

  private static StoreException failure(String what, SQLException e) {
    Kind kind =
        switch (String.valueOf(e.getSQLState())) {
          case "28000", "28P01", "42501" -> Kind.FORBIDDEN; // A wrong password, or no grant.
          case "3D000", "42P01" -> Kind.NO_BUCKET; // No such database, or no such table.
          case "25006", "42703" -> Kind.REJECTED; // A read-only replica, or a missing column.
          default -> Kind.UNAVAILABLE;
        };
    return new StoreException(kind, "cannot " + what + ": " + e.getMessage(), e);
  }
}
