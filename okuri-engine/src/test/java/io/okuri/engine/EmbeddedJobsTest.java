package io.okuri.engine;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMinutes;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.okuri.JobChange;
import io.okuri.JobStatus;
import io.okuri.Message;
import io.okuri.MessageFilter;
import io.okuri.MessageQueue;
import io.okuri.Okuri;
import io.okuri.OkuriOptions;
import io.okuri.QueueOptions;
import io.okuri.local.MemoryStore;
import java.io.IOException;
import java.time.Duration;
import java.util.Collections;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** Jobs as applications use them, on real threads. */
@Timeout(120)
class EmbeddedJobsTest {
  private final MemoryStore store = new MemoryStore();
  private final Okuri okuri = Okuri.open(store, OkuriOptions.defaults().withLinger(Duration.ZERO));
  private final Okuri other = Okuri.open(store, OkuriOptions.defaults());
  private final MessageQueue queue =
      okuri.openOrCreate("q", QueueOptions.none().withKeep(ofHours(1)).withMaxAttempts(2));

  @AfterEach
  void close() {
    okuri.close();
    other.close();
  }

  @Test
  void aResultIsExplicitAndCanBeAsLargeAsABody() {
    UUID large = queue.send(Message.of("large")).id();
    UUID returned = queue.send(Message.of("returned")).id();
    queue
        .worker(
            job -> {
              if (job.id().equals(large)) {
                job.setResult(new byte[Message.MAX_BODY_BYTES]);
              }
              return "ignored";
            })
        .start();

    assertThat(end(large).result().orElseThrow()).hasSize(Message.MAX_BODY_BYTES);
    assertThat(end(returned))
        .returns(JobStatus.State.SUCCEEDED, JobStatus::state)
        .returns(Optional.empty(), JobStatus::result);
  }

  @Test
  void aResultThatIsTooLargeFailsItsJobEvenIfTheHandlerCatchesThat() {
    UUID id = queue.send(Message.of("job")).id();
    queue
        .worker(
            job -> {
              assertThatIllegalArgumentException()
                  .isThrownBy(() -> job.setResult(new byte[Message.MAX_BODY_BYTES + 1]));
            })
        .start();

    JobStatus status = end(id);

    assertThat(status)
        .returns(JobStatus.State.FAILED, JobStatus::state)
        .returns(1, JobStatus::attempts);
    assertThat(status.error().orElseThrow()).contains("the result has 16777217 bytes");
  }

  @Test
  void aJobKnowsItsLastAttemptAndAFailedAttemptsResultIsForgotten() {
    UUID id = queue.send(Message.of("job")).id();
    queue
        .worker(
            job -> {
              if (!job.isLastAttempt()) {
                job.setResult("half done");
                throw new IOException("once");
              }
            })
        .backoff(Duration.ZERO, Duration.ZERO)
        .start();

    assertThat(end(id))
        .returns(2, JobStatus::attempts)
        .returns(Optional.empty(), JobStatus::result);
  }

  @Test
  void aCancelFromAnotherNodeInterruptsTheHandler() throws InterruptedException {
    UUID id = queue.send(Message.of("job")).id();
    queue
        .worker(
            job -> {
              job.setProgress(40, "page 2 of 5");
              new CountDownLatch(1).await();
            })
        .stopOn(Exception.class)
        .start();
    MessageQueue remote = other.queue("q");
    while (remote.job(id).orElseThrow().progress().isEmpty()) {
      Thread.sleep(50);
    }
    assertThat(remote.job(id).orElseThrow().progressNote()).contains("page 2 of 5");

    assertThat(remote.cancel(id).outcome()).isEqualTo(JobChange.Outcome.SIGNALLED);

    assertThat(end(id).state()).isEqualTo(JobStatus.State.CANCELLED);
  }

  @Test
  void aJobThatIsCancelledWhileItWaitsForAThreadNeverRuns() throws InterruptedException {
    UUID id = queue.send(Message.of("job")).id();
    BlockingQueue<Runnable> waiting = new LinkedBlockingQueue<>();
    AtomicBoolean ran = new AtomicBoolean();
    queue
        .worker(
            job -> {
              ran.set(true);
            })
        .executor(waiting::add)
        .start();
    Runnable call = waiting.take();

    other.queue("q").cancel(id);
    assertThat(end(id).state()).isEqualTo(JobStatus.State.CANCELLED);
    call.run();

    assertThat(ran).isFalse();
  }

  @Test
  void aReceiverByHandGivesAResultToo() {
    UUID id = queue.send(Message.of("job")).id();

    queue.ackWithResult(
        queue.receive(Duration.ZERO).orElseThrow().receipt(), "done".getBytes(UTF_8));

    assertThat(end(id).resultText()).contains("done");
  }

  @Test
  void aSearchTellsItsProgressAndCanBeStoppedByIt() {
    queue.sendAll(Collections.nCopies(5000, Message.of("job")));
    MessageFilter stopping =
        MessageFilter.all()
            .withProgress(
                examined -> {
                  if (examined > 0) {
                    throw new CancellationException();
                  }
                });

    assertThatThrownBy(() -> queue.peek(stopping.withTenant("nobody")).count())
        .isInstanceOf(CancellationException.class);
    assertThatThrownBy(() -> queue.cancelAll(stopping, change -> {}))
        .isInstanceOf(CancellationException.class);
    assertThat(queue.cancelAll(MessageFilter.all(), change -> {})).isBetween(1L, 4999L);
    assertThat(queue.stats().isEmpty()).isTrue();
  }

  private JobStatus end(UUID id) {
    return other.queue("q").awaitJob(id, ofMinutes(1)).join().orElseThrow();
  }
}
