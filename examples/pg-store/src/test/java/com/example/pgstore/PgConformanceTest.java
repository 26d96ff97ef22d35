package com.example.pgstore;

import io.okuri.conformance.StoreConformance;
import io.okuri.fixtures.postgres.PostgresDatabase;
import io.okuri.fixtures.postgres.PostgresExtension;
import io.okuri.spi.ConditionalObjectStore;
import io.okuri.spi.StoreUrl;
import java.io.IOException;
import java.net.URI;
import java.sql.Connection;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.extension.ExtendWith;

@ExtendWith(PostgresExtension.class)
final class PgConformanceTest extends StoreConformance {
  private final PostgresDatabase database;

  /** The table is made as the guide says. */
  PgConformanceTest(PostgresDatabase database) throws IOException, SQLException {
    this.database = database;
    try (Connection connection = database.connect();
        Statement statement = connection.createStatement()) {
      statement.execute(Guide.blocks("sql").get(0));
    }
  }

  @Override
  protected ConditionalObjectStore openClient() {
    return openClientThrough(database.endpoint());
  }

  @Override
  protected Optional<URI> endpointToProxy() {
    return Optional.of(database.endpoint());
  }

  @Override
  protected ConditionalObjectStore openClientThrough(URI proxy) {
    return open(proxy, database.name(), database.environment());
  }

  @Override
  protected Optional<ConditionalObjectStore> openDeniedClient() {
    Map<String, String> wrong = Map.of("PGUSER", database.user(), "PGPASSWORD", "wrong");
    return Optional.of(open(database.endpoint(), database.name(), wrong));
  }

  @Override
  protected Optional<ConditionalObjectStore> openClientOfMissingBucket() {
    return Optional.of(open(database.endpoint(), "nowhere", database.environment()));
  }

  private static ConditionalObjectStore open(URI server, String name, Map<String, String> login) {
    StoreUrl url = StoreUrl.parse("pg://" + server.getAuthority() + "/" + name);
    return new PgStoreProvider().open(url, login);
  }
}
