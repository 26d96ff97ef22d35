package io.okuri.spring;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import io.okuri.Job;
import io.okuri.Message;
import io.okuri.Okuri;
import io.okuri.QueueOptions;
import io.okuri.QueueSettings;
import io.okuri.Rate;
import java.io.IOException;
import java.lang.reflect.Type;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.Flow;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;
import org.springframework.context.annotation.Bean;
import org.springframework.core.io.UrlResource;
import org.springframework.scheduling.annotation.Async;

/** Properties and beans, and how wrong ones fail. */
@ExtendWith(OutputCaptureExtension.class)
class StartUpTest extends Applications {
  static class Works {
    @OkuriWorker(queue = "q")
    void work(String text) {}
  }

  @Test
  void onePropertyMakesTheNode(@TempDir Path directory) {
    store = null;
    start(Works.class, "okuri.store=" + directory, "okuri.worker.enabled=false");

    okuri.send("q", "hello");

    try (Okuri other = Okuri.open(directory.toString())) {
      assertThat(other.queue("q").peek().map(message -> message.text())).containsExactly("hello");
    }
    closeAll();
  }

  @Test
  void withNoStoreTheFailureSaysWhatToSet(CapturedOutput log) {
    store = null;

    failureOf();

    assertThat(log).contains("APPLICATION FAILED TO START", "Set the property okuri.store");
  }

  @Test
  void recordsExpiryAndPeersAreTurnedOffWithTheToolsWordsAndNotWithZero() {
    start("okuri.queues.q.keep=1h", "okuri.queues.q.expire-after=1h");
    start("okuri.queues.q.keep=none", "okuri.queues.q.expire-after=never", "okuri.peers=off");

    assertThat(okuri.queue("q").admin().settings().keep()).isEmpty();
    assertThat(okuri.queue("q").admin().settings().expireAfter()).isEmpty();
    assertThatThrownBy(() -> start("okuri.queues.q.keep=0"))
        .hasStackTraceContaining("okuri.queues.q.keep");
  }

  @Test
  void aQueueTakesItsPropertiesAndLaterTheirChangesButKeepsAnOperators() {
    start("okuri.queues.q.max-attempts=3", "okuri.queues.q.rate=5/s", "okuri.queues.q.keep=1h");
    okuri.queue("q").admin().configure(QueueOptions.none().withMaxInFlight(7));
    assertThat(okuri.queue("q").admin().settings().rate()).contains(Rate.perSecond(5));

    start("okuri.queues.q.rate=unlimited", "okuri.queues.q.keep=2d", "okuri.queues.q.fifo=false");

    QueueSettings settings = okuri.queue("q").admin().settings();
    assertThat(settings.rate()).isEmpty();
    assertThat(settings.keep()).contains(Duration.ofDays(2));
    assertThat(settings.maxAttempts()).hasValue(3);
    assertThat(settings.maxInFlight()).hasValue(7);
    assertThat(failureOf("okuri.queues.q.fifo=true")).contains("okuri.queues.q: ", "FIFO");
  }

  @ParameterizedTest
  @CsvSource({
    "okuri.linger, soon",
    "okuri.linger, 2h",
    "okuri.lingr, 1s",
    "okuri.peers, nowhere",
    "okuri.queues.q.shards, 100",
    "okuri.queues.q.rate, fast",
    "okuri.queues.q.max-attempts, many",
    "okuri.queues.q.kep, 1h",
    "okuri.queues.q.worker.concurrency, -1",
    "okuri.worker.max-backoff, 1ms",
    "okuri.recurring-queue, a/b"
  })
  void aBadPropertyFailsTheStartUpAndIsNamed(String property, String value) {
    assertThat(failureOf(Works.class, property + "=" + value)).contains(property);
  }

  static class TwoPayloads {
    @OkuriWorker(queue = "q")
    void bad(String one, String two) {}
  }

  static class ListAndJob {
    @OkuriWorker(queue = "q")
    void bad(List<String> texts, Job job) {}
  }

  static class TakesMessage {
    @OkuriWorker(queue = "q")
    void bad(Message message) {}
  }

  static class Publishes {
    @OkuriWorker(queue = "q")
    Flow.Publisher<String> bad() {
      return subscriber -> {};
    }
  }

  static class OneResultForMany {
    @OkuriWorker(queue = "q")
    int bad(List<String> texts) {
      return texts.size();
    }
  }

  static class BadQueue {
    @OkuriWorker(queue = "a b")
    void bad() {}
  }

  static class BadConcurrency {
    @OkuriWorker(queue = "q", concurrency = -1)
    void bad() {}
  }

  static class Rivals {
    @OkuriWorker(queue = "q")
    void also() {}

    @OkuriWorker(queue = "q")
    void bad() {}
  }

  static class NoDatabase {
    @OkuriWorker(queue = "q", inbox = "ledger")
    void bad() {}
  }

  static class Detached {
    @Async
    @OkuriWorker(queue = "q")
    void bad() {}
  }

  static class BadCron {
    @OkuriScheduled(cron = "61 * * * *")
    void bad() {}
  }

  static class BadZone {
    @OkuriScheduled(cron = "@daily", zone = "Mars/Olympus")
    void bad() {}
  }

  static class NoTime {
    @OkuriScheduled
    void bad() {}
  }

  static class ScheduledPayload {
    @OkuriScheduled(every = "1h")
    void bad(String text) {}
  }

  static Stream<Arguments> badMethods() {
    return Stream.of(
        arguments(TwoPayloads.class, "one payload"),
        arguments(ListAndJob.class, "must be a List too"),
        arguments(TakesMessage.class, "Take a Job"),
        arguments(Publishes.class, "Return a future"),
        arguments(OneResultForMany.class, "a result for each"),
        arguments(BadQueue.class, "name"),
        arguments(BadConcurrency.class, "concurrency"),
        arguments(Rivals.class, "Rivals.also"),
        arguments(NoDatabase.class, "DataSource"),
        arguments(Detached.class, "@Async"),
        arguments(BadCron.class, "61"),
        arguments(BadZone.class, "Mars/Olympus"),
        arguments(NoTime.class, "either cron or every"),
        arguments(ScheduledPayload.class, "only a Job"));
  }

  @ParameterizedTest
  @MethodSource("badMethods")
  void aWrongMethodFailsTheStartUpAndIsNamed(Class<?> bean, String cause) {
    assertThat(failureOf(bean).lines())
        .anyMatch(line -> line.contains(bean.getName() + ".bad: ") && line.contains(cause));
  }

  static class SendsEarly {
    SendsEarly(OkuriTemplate okuri) {
      okuri.send("send-email", "hello");
    }

    @OkuriWorker(queue = "send-email")
    void work(String text) {}
  }

  @Test
  void aWorkersQueueIsThereForAConstructorAndTakesAVariablesSpelling() {
    Okuri node = start(SendsEarly.class, "okuri.queues.sendemail.keep=1h").getBean(Okuri.class);

    assertThat(node.queues()).map(name -> name.value()).containsExactly("send-email");
    assertThat(okuri.queue("send-email").admin().settings().keep()).isPresent();
  }

  static class OwnBeans {
    @Bean
    Okuri ownNode() {
      return Okuri.open("mem:own");
    }

    @Bean
    PayloadCodec ownCodec() {
      return new PayloadCodec() {
        @Override
        public byte[] write(Object value) {
          return ("<" + value + ">").getBytes(UTF_8);
        }

        @Override
        public Object read(byte[] bytes, Type type) throws IOException {
          throw new IOException("only sends");
        }
      };
    }
  }

  @Test
  void theApplicationsOwnBeansAreUsed() {
    store = null;
    Okuri node = start(OwnBeans.class, "okuri.queues.q.keep=1h").getBean(Okuri.class);

    okuri.send("q", 17);

    assertThat(node.queue("q").peek().map(message -> message.text())).containsExactly("<17>");
  }

  @Test
  void thePropertiesHaveMetadata() throws IOException {
    StringBuilder all = new StringBuilder();
    for (var file :
        Collections.list(
            getClass()
                .getClassLoader()
                .getResources("META-INF/spring-configuration-metadata.json"))) {
      all.append(new UrlResource(file).getContentAsString(UTF_8));
    }

    assertThat(all)
        .contains("\"okuri.store\"", "URL of the store", "\"okuri.worker.concurrency\"")
        .contains("\"okuri.outbox.enabled\"", "\"okuri.queues\"");
  }
}
