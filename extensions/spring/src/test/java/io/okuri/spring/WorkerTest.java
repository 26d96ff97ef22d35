package io.okuri.spring;

import static java.util.concurrent.CompletableFuture.supplyAsync;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.okuri.Job;
import io.okuri.JobChange;
import io.okuri.JobStatus;
import io.okuri.JobStatus.State;
import io.okuri.Message;
import io.okuri.QueueNotFoundException;
import io.okuri.SendResult;
import java.io.IOException;
import java.time.Duration;
import java.time.LocalDate;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.slf4j.MDC;
import org.springframework.beans.factory.DisposableBean;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.core.ParameterizedTypeReference;

/** From the template to an annotated method, and back. */
class WorkerTest extends Applications {
  record Scan(String fileName, LocalDate taken) {}

  static final Scan SCAN = new Scan("送り.png", LocalDate.of(2030, 1, 2));

  @BeforeEach
  void keepRecords() {
    properties.addAll(List.of("okuri.queues.q.keep=1h", "okuri.worker.backoff=10ms"));
  }

  static class Describes {
    @OkuriWorker(queue = "${name:q}", concurrency = 2)
    Map<String, Object> describe(Job job, Scan scan) {
      return Map.of(
          "scan", scan.toString(),
          "body", job.text(),
          "tenant", job.tenant().orElse(""),
          "logged", MDC.get("okuriQueue") + " " + MDC.get("okuriJobId"));
    }
  }

  @Test
  void aPayloadGoesThroughTheApplicationsMapperAndItsResultComesBack() {
    start(Describes.class, "spring.jackson.property-naming-strategy=SNAKE_CASE");

    UUID id = okuri.send("q", SCAN, message -> message.withTenant("acme")).id();

    assertThat(
            okuri
                .result(finished("q", id), new ParameterizedTypeReference<Map<String, String>>() {})
                .orElseThrow())
        .containsEntry("scan", SCAN.toString())
        .containsEntry("body", "{\"file_name\":\"送り.png\",\"taken\":\"2030-01-02\"}")
        .containsEntry("tenant", "acme")
        .containsEntry("logged", "q " + id);
  }

  @Test
  void aPayloadThatDoesNotParseIsADeadLetterAtOnce() {
    start(Describes.class);

    for (String body : List.of("{\"fileName\":", "", "null", "[1]", "{} {}", "{\"taken\":\"x\"}")) {
      JobStatus job = finished("q", okuri.send("q", body).id());

      assertThat(job.state()).as(body).isEqualTo(State.FAILED);
      assertThat(job.attempts()).isEqualTo(1);
      assertThat(job.error().orElseThrow()).contains("cannot read the payload", "Scan");
    }
    await().until(() -> okuri.queue("q").stats().deadLetters() == 6);
  }

  static class TakesAnything {
    @OkuriWorker(queue = "q")
    String classOf(Object payload) {
      return payload.getClass().getName();
    }
  }

  @Test
  void aMessageChoosesNoClass() {
    start(TakesAnything.class);
    String type = Scan.class.getName();
    Message message =
        Message.of("{\"@class\":\"" + type + "\"}").withAttributes(Map.of("__TypeId__", type));

    assertThat(okuri.result(finished("q", okuri.send("q", message).id()), String.class))
        .contains("java.util.LinkedHashMap");
  }

  abstract static class Generic<T> {
    @OkuriWorker(queue = "q")
    CompletableFuture<T> echo(T payload, Job job) throws IOException {
      if (job.attempt() == 1) {
        throw new IOException("not yet");
      }
      return supplyAsync(() -> payload instanceof Scan ? payload : null);
    }
  }

  static class Inherits extends Generic<Scan> {}

  @Test
  void anInheritedGenericMethodIsRetriedAndItsFutureAwaitedInALazyApplication() {
    start(Inherits.class, "spring.main.lazy-initialization=true");

    UUID id = okuri.send("q", SCAN).id();

    assertThat(finished("q", id).attempts()).isEqualTo(2);
    assertThat(okuri.result("q", id, Scan.class)).contains(SCAN);
  }

  static class Batches {
    final List<List<Integer>> calls = new CopyOnWriteArrayList<>();

    @OkuriWorker(queue = "q", batchSize = 3)
    List<Integer> square(List<Integer> numbers, List<Job> jobs) {
      assertThat(jobs).map(Job::text).map(Integer::valueOf).isEqualTo(numbers);
      calls.add(numbers);
      return numbers.stream().map(number -> number * number).toList();
    }
  }

  @Test
  void aBatchLeavesOutWhatDoesNotParseAndHasAResultForEach() {
    start(Batches.class, "okuri.worker.enabled=false");
    List<SendResult> sent = okuri.sendAll("q", List.of(1, "two", 3, 4, 5));
    assertThat(okuri.job("q", sent.get(0).id()).orElseThrow().state()).isEqualTo(State.QUEUED);

    Batches batches = start(Batches.class).getBean(Batches.class);

    assertThat(sent)
        .map(send -> finished("q", send.id()))
        .map(job -> okuri.result(job, Integer.class).orElse(-1))
        .containsExactly(1, -1, 9, 16, 25);
    assertThat(batches.calls).containsExactly(List.of(1, 3), List.of(4, 5));
  }

  @Test
  void inAFifoBatchWhatFollowsABadPayloadRunsOnceAndInOrder() {
    properties.add("okuri.queues.q.fifo=true");
    start(Batches.class, "okuri.queues.q.worker.enabled=false");
    List<UUID> ids =
        Stream.of(1, "two", 3).map(n -> okuri.send("q", n, m -> m.withGroup("g")).id()).toList();

    Batches batches = start(Batches.class).getBean(Batches.class);

    assertThat(finished("q", ids.get(2)).state()).isEqualTo(State.SUCCEEDED);
    assertThat(batches.calls).containsExactly(List.of(1), List.of(3));
  }

  static class Unwritable {
    record Result() {
      public Result getItself() {
        return this;
      }
    }

    @OkuriWorker(queue = "q")
    Result kept() {
      return new Result();
    }

    @OkuriWorker(queue = "plain")
    Result ignored() {
      return new Result();
    }
  }

  @Test
  void aResultThatCannotBeWrittenFailsItsJobOnlyWhereResultsAreKept() {
    start(Unwritable.class);

    assertThat(finished("q", okuri.send("q", "").id()).error().orElseThrow())
        .contains("cannot store the result");
    okuri.send("plain", "");
    await().until(() -> okuri.queue("plain").stats().isEmpty());
    assertThat(okuri.queue("plain").stats().deadLetters()).isZero();
  }

  static class Waits implements DisposableBean {
    final CountDownLatch started = new CountDownLatch(1);
    final CompletableFuture<String> never = new CompletableFuture<>();
    volatile boolean destroyed;

    @OkuriWorker(queue = "q")
    CompletableFuture<String> run(String what) throws InterruptedException {
      started.countDown();
      if (what.equals("never")) {
        return never;
      }
      Thread.sleep(500);
      return CompletableFuture.completedFuture("destroyed: " + destroyed);
    }

    @Override
    public void destroy() {
      destroyed = true;
    }
  }

  @Test
  void aCancelReachesTheMethodsFuture() throws InterruptedException {
    Waits waits = start(Waits.class).getBean(Waits.class);
    UUID id = okuri.send("q", "never").id();
    waits.started.await();

    assertThat(okuri.cancel("q", id).outcome()).isEqualTo(JobChange.Outcome.SIGNALLED);

    assertThat(finished("q", id).state()).isEqualTo(State.CANCELLED);
    assertThat(waits.never).isCancelled();
  }

  @Test
  void aShutdownFinishesARunningJobBeforeItsBeansAreDestroyed() throws InterruptedException {
    ConfigurableApplicationContext application = start(Waits.class);
    UUID id = okuri.send("q", "soon").id();
    application.getBean(Waits.class).started.await();
    assertThat(keepAliveThreads()).as("what keeps the JVM alive").isOne();

    application.close();

    start();
    assertThat(okuri.result("q", id, String.class)).contains("destroyed: false");
    await().until(() -> keepAliveThreads() == 0);
  }

  @Test
  void aQueueThatNothingDeclaresIsNotCreatedButADeclaredOneIsAgain() {
    start();

    assertThatThrownBy(() -> okuri.send("typo", SCAN)).isInstanceOf(QueueNotFoundException.class);
    okuri.queue("q").admin().delete();
    okuri.send("q", SCAN, message -> message.withDelay(Duration.ofHours(1)));
    assertThat(okuri.queue("q").stats().delayed()).isOne();
  }

  @Test
  void anApplicationThatNeverBlocksAlsoGetsItsDeletedQueueBack() {
    start();

    okuri.queue("q").admin().delete();
    assertThatThrownBy(okuri.sendAsync("q", SCAN)::join)
        .hasCauseInstanceOf(QueueNotFoundException.class);
    UUID id = okuri.sendAsync("q", SCAN).join().id();
    assertThat(okuri.job("q", id)).isPresent();

    okuri.queue("q").admin().delete();
    assertThatThrownBy(okuri.awaitJob("q", id, Duration.ZERO)::join)
        .hasCauseInstanceOf(QueueNotFoundException.class);
    assertThat(okuri.awaitJob("q", id, Duration.ZERO).join()).isEmpty();
  }

  private static long keepAliveThreads() {
    return Thread.getAllStackTraces().keySet().stream()
        .filter(thread -> thread.getName().equals("okuri-keep-alive") && !thread.isDaemon())
        .count();
  }
}
