package io.okuri.benchmarks;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.okuri.fixtures.postgres.PostgresDatabase;
import io.okuri.fixtures.postgres.PostgresExtension;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.ResultSet;
import java.sql.SQLException;
import java.sql.Statement;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;

/** The fixtures leave the JDBC driver to their users, so their PostgreSQL is tested here. */
@ExtendWith(PostgresExtension.class)
class PostgresFixtureTest {
  @Test
  void commitsAreDurable(PostgresDatabase database) throws SQLException {
    assertThat(ask(database, "SHOW fsync")).isEqualTo("on");
    assertThat(ask(database, "SHOW synchronous_commit")).isEqualTo("on");
  }

  @Test
  void eachParameterIsAnotherDatabase(PostgresDatabase one, PostgresDatabase other)
      throws SQLException {
    assertThat(ask(one, "SELECT current_database()"))
        .isNotEqualTo(ask(other, "SELECT current_database()"));
  }

  @Test
  void aWrongPasswordIsRefused(PostgresDatabase database) {
    assertThatThrownBy(() -> DriverManager.getConnection(database.jdbcUrl(), database.user(), "no"))
        .hasMessageContaining("password authentication failed");
  }

  private static String ask(PostgresDatabase database, String query) throws SQLException {
    try (Connection connection = database.connect();
        Statement statement = connection.createStatement();
        ResultSet row = statement.executeQuery(query)) {
      assertThat(row.next()).isTrue();
      return row.getString(1);
    }
  }
}
