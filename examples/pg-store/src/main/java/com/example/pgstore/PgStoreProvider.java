package com.example.pgstore;

import com.zaxxer.hikari.HikariDataSource;
import io.okuri.spi.ConditionalObjectStore;
import io.okuri.spi.StoreProvider;
import io.okuri.spi.StoreUrl;
import java.net.InetSocketAddress;
import java.time.Duration;
import java.util.Map;
import java.util.Set;

/** Opens {@code pg://host:port/database}, as {@code PGUSER} with {@code PGPASSWORD}. */
public final class PgStoreProvider implements StoreProvider {
  @Override
  public String scheme() {
    return "pg";
  }

  @Override
  public Set<String> options() {
    return Set.of("timeout");
  }

  @Override
  public ConditionalObjectStore open(StoreUrl url) {
    return open(url, System.getenv());
  }

  /** As {@link #open(StoreUrl)}, with other variables. The first request makes a connection. */
  public ConditionalObjectStore open(StoreUrl url, Map<String, String> environment) {
    InetSocketAddress server = url.server(5432);
    Duration timeout = url.durationOption("timeout").orElse(Duration.ofSeconds(30));
    if (!url.prefix().matches("\\w+/") || timeout.toSeconds() < 1) {
      throw new IllegalArgumentException(
          "write pg://host:port/database, with a timeout of 1s or more if any");
    }
    HikariDataSource pool = new HikariDataSource();
    pool.setJdbcUrl(
        "jdbc:postgresql://%s:%d/%s"
            .formatted(server.getHostString(), server.getPort(), url.prefix().replace("/", "")));
    pool.setUsername(environment.get("PGUSER"));
    pool.setPassword(environment.get("PGPASSWORD"));
    pool.setMaximumPoolSize(4);
    pool.setConnectionTimeout(timeout.toMillis());
    pool.addDataSourceProperty("socketTimeout", "" + timeout.toSeconds());
    pool.addDataSourceProperty("logServerErrorDetail", "false"); // A detail can quote a body.
    return new PgStore(pool);
  }
}
