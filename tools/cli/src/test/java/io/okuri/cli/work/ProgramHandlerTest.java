package io.okuri.cli.work;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.okuri.Okuri;
import io.okuri.Worker;
import io.okuri.cli.Await;
import io.okuri.cli.InProcessCli;
import io.okuri.cli.console.CallerEnvironment;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

@Timeout(60)
final class ProgramHandlerTest {
  @TempDir Path directory;

  /** A job takes three: its own, and one for each output. */
  @ParameterizedTest
  @ValueSource(ints = {0, 1, 2})
  void aLackOfThreadsStartsNoCommandAndSpendsNoAttempt(int available) throws Exception {
    InProcessCli okuri = InProcessCli.withJobs(directory);
    okuri.sendNumbers(1);
    AtomicInteger left = new AtomicInteger(available);
    ThreadFactory scarce =
        task -> {
          if (left.getAndDecrement() <= 0) {
            throw new OutOfMemoryError("unable to create native thread");
          }
          return new Thread(task);
        };
    CallerEnvironment caller =
        new CallerEnvironment(
            InputStream.nullInputStream(),
            OutputStream.nullOutputStream(),
            System.err,
            Map.of(),
            directory,
            /* terminal= */ false);
    CompletableFuture<Void> stop = new CompletableFuture<>();
    JobProgram program = JobProgram.find(List.of("touch", "ran"), directory);
    ProgramHandler handler =
        new ProgramHandler(
            program,
            Duration.ofHours(1),
            /* outputIsResult= */ false,
            Optional.empty(),
            caller,
            stop,
            scarce);

    try (Okuri node = Okuri.open(directory.resolve("store").toString())) {
      Worker worker = node.queue("jobs").worker(handler).executor(handler.threads()).start();
      stop.join();
      worker.close();
    }

    assertThatThrownBy(handler::close).hasMessageContainingAll("out of threads", "--concurrency");
    assertThat(directory.resolve("ran")).doesNotExist();
    Await.until(() -> okuri.stat("delayed") == 0); // A message that no thread took rests briefly.
    assertThat(okuri.run("peek", "jobs").ok().field("attempt")).containsExactly("0");
  }
}
