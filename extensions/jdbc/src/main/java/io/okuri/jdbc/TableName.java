package io.okuri.jdbc;

import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.regex.Pattern;

/** A table that the user has named. This is the only way in which a user's text gets into SQL. */
record TableName(String name) {
  /** PostgreSQL cuts a name at 63 bytes, and those of the indexes are longer than the table's. */
  private static final Pattern NAME =
      Pattern.compile("([a-z_][a-z0-9_]{0,62}\\.)?[a-z_][a-z0-9_]{0,47}");

  /** The first key of the advisory lock on creating tables: "okur" in ASCII. */
  private static final int CREATION_LOCK = 0x6f6b7572;

  TableName {
    if (!NAME.matcher(name).matches()) {
      throw new IllegalArgumentException(
          "bad table name: use 1 to 48 lower-case letters, digits or '_', with no digit first,"
              + " after an optional schema and a dot");
    }
  }

  /** Puts this table in place of {@code {table}}, and its bare name in place of {@code {name}}. */
  String sql(String template) {
    return template
        .replace("{table}", quoted())
        .replace("{name}", name.substring(name.indexOf('.') + 1));
  }

  /** Quoted, so that a keyword such as {@code order} is a name too. */
  String quoted() {
    return '"' + name.replace(".", "\".\"") + '"';
  }

  /**
   * Runs {@code ddl} unless the table exists. {@code IF NOT EXISTS} would not do: it fails when two
   * nodes race, needs the right to create, and for an index waits for every open writer.
   */
  void create(Connection connection, String ddl) throws SQLException {
    try (Statement statement = connection.createStatement()) {
      statement.execute("SELECT pg_advisory_xact_lock(" + CREATION_LOCK + ", 0)");
      if (!exists(connection)) {
        statement.execute(ddl);
      }
    }
  }

  private boolean exists(Connection connection) throws SQLException {
    try (PreparedStatement query =
        connection.prepareStatement("SELECT to_regclass(?) IS NOT NULL")) {
      query.setString(1, quoted());
      try (ResultSet result = query.executeQuery()) {
        return result.next() && result.getBoolean(1);
      }
    }
  }
}
