package io.okuri.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.List;
import java.util.UUID;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

final class RedriveTest {
  @TempDir Path directory;
  private InProcessCli okuri;
  private List<String> ids;

  @BeforeEach
  void deadLetterThreeMessages() {
    okuri = InProcessCli.in(directory);
    okuri.run("create", "jobs", "--max-attempts", "1").ok();
    ids = okuri.run("send", "jobs", "a", "b", "c").ok().lines();
    List<String> receipts = okuri.run("receive", "jobs", "--all").ok().field("receipt");
    okuri.run("nack", "jobs", receipts.get(0), receipts.get(1), receipts.get(2)).ok();
  }

  @ParameterizedTest
  @ValueSource(strings = {"jobs", "jobs-dlq"})
  void deadLettersGoBackFromEitherEnd(String queue) {
    assertThat(okuri.run("redrive", queue).ok().out()).contains("3 dead letters");

    assertThat(okuri.run("peek", "jobs", "--all").ok().field("id")).isEqualTo(ids);
    assertThat(okuri.stat("deadLetters")).isZero();
  }

  @Test
  void anIdThatIsNotFoundIsNamedAndTheOthersMove() {
    String absent = UUID.randomUUID().toString();

    RunResult result = okuri.run("redrive", "jobs-dlq", "--id", ids.get(1), absent);

    assertThat(result.failed(1, "1 id was not found: " + absent).err()).doesNotContain(ids.get(1));
    assertThat(okuri.readyBodies()).containsExactly("b");
  }

  @Test
  void aTargetMustExist() {
    okuri.run("redrive", "jobs-dlq", "--to", "other").failed(1, "other");
    okuri.run("create", "other").ok();

    okuri.run("redrive", "jobs-dlq", "--to", "other", "--id", ids.get(0), "--id", ids.get(2)).ok();

    assertThat(okuri.run("peek", "other", "--all").ok().field("body")).containsExactly("a", "c");
  }
}
