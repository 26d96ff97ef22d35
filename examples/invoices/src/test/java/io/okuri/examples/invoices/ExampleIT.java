package io.okuri.examples.invoices;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.okuri.fixtures.postgres.PostgresDatabase;
import io.okuri.fixtures.postgres.PostgresExtension;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;

@ExtendWith(PostgresExtension.class)
class ExampleIT {
  @TempDir Path directory;

  @Test
  void eachRunOfTheJarBooksItsCommittedInvoicesOnce(PostgresDatabase database) throws Exception {
    assertThat(run(database)).containsExactly("ada owes 1500 cents", "grace owes 500 cents");
    assertThat(run(database)).containsExactly("ada owes 3000 cents", "grace owes 1000 cents");
  }

  private List<String> run(PostgresDatabase database) throws IOException, InterruptedException {
    ProcessBuilder command =
        new ProcessBuilder(
            Path.of(System.getProperty("java.home"), "bin", "java").toString(),
            "-jar",
            Path.of("target/invoices.jar").toAbsolutePath().toString(),
            database.jdbcUrl(),
            "./queues");
    command.environment().putAll(database.environment());
    Process process =
        command
            .directory(directory.toFile())
            .redirectError(ProcessBuilder.Redirect.INHERIT)
            .start();
    List<String> output = process.inputReader(UTF_8).lines().toList();
    assertThat(process.waitFor()).isZero();
    return output;
  }
}
