package io.okuri.jdbc;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import com.zaxxer.hikari.HikariDataSource;
import io.okuri.Handler;
import io.okuri.Job;
import io.okuri.Okuri;
import io.okuri.QueuedMessage;
import io.okuri.fixtures.postgres.PostgresDatabase;
import java.io.IOException;
import java.nio.file.Path;
import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;

/** A relay or a worker in a process of its own, for {@link CrashTest} to kill. */
record KillableProcess(Role role, Process process) {
  static final List<String> QUEUES = List.of("ledger", "mail");

  /** What a process reports when signal 9 has ended it. */
  private static final int KILLED = 128 + 9;

  enum Role {
    RELAY,
    WORKER
  }

  static KillableProcess start(Role role, PostgresDatabase postgres, Path store)
      throws IOException {
    ProcessBuilder command =
        new ProcessBuilder(
            Path.of(System.getProperty("java.home"), "bin", "java").toString(),
            "-XX:TieredStopAtLevel=1",
            "-XX:+UseSerialGC",
            "-cp",
            System.getProperty("java.class.path"),
            KillableProcess.class.getName(),
            role.name(),
            postgres.jdbcUrl(),
            store.toString());
    command.environment().putAll(postgres.environment());
    return new KillableProcess(
        role, command.redirectError(ProcessBuilder.Redirect.INHERIT).start());
  }

  void awaitRunning() throws IOException {
    assertThat(process.inputReader(UTF_8).readLine()).isEqualTo("running");
  }

  void kill() throws InterruptedException {
    process.toHandle().destroyForcibly();
    assertThat(process.waitFor()).as("how the %s ended", role).isEqualTo(KILLED);
  }

  public static void main(String[] arguments) throws Exception {
    HikariDataSource database = new HikariDataSource();
    database.setJdbcUrl(arguments[1]);
    database.setUsername(System.getenv("PGUSER"));
    database.setPassword(System.getenv("PGPASSWORD"));
    database.setMinimumIdle(0);
    database.getConnection().close();
    Okuri okuri = Okuri.open(arguments[2]);
    QUEUES.forEach(okuri::queue);
    if (Role.valueOf(arguments[0]) == Role.RELAY) {
      Outbox.in(database).relayTo(okuri).start();
    } else {
      QUEUES.forEach(
          queue -> okuri.queue(queue).worker(handler(database, queue)).concurrency(3).start());
    }
    System.out.println("running");
    System.in.readAllBytes(); // Ends if the test dies, so that this does not outlive it.
  }

  /** Notes every delivery, and has its effect through the inbox. */
  private static Handler<Job> handler(HikariDataSource database, String queue) {
    Handler<Job> once =
        Inbox.in(database)
            .handler(
                queue,
                (connection, message) -> {
                  note(connection, "effects", queue, message);
                  dawdle();
                });
    return job -> {
      try (Connection connection = database.getConnection()) {
        note(connection, "deliveries", queue, job);
      }
      once.handle(job);
      dawdle();
    };
  }

  private static void note(Connection connection, String table, String queue, QueuedMessage message)
      throws SQLException {
    try (PreparedStatement insert =
        connection.prepareStatement(
            "INSERT INTO " + table + " (queue, n, message_id) VALUES (?, ?, ?)")) {
      insert.setString(1, queue);
      insert.setInt(2, Integer.parseInt(message.text()));
      insert.setObject(3, message.id());
      insert.executeUpdate();
    }
  }

  /** Widens the moments before the commit, and between the commit and the ack. */
  private static void dawdle() throws InterruptedException {
    Thread.sleep(ThreadLocalRandom.current().nextInt(60));
  }
}
