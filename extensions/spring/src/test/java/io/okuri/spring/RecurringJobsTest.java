package io.okuri.spring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.okuri.Job;
import io.okuri.ScheduleStatus;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;

@ExtendWith(OutputCaptureExtension.class)
class RecurringJobsTest extends Applications {
  private static final String QUEUE = "my-shop-recurring";

  static class Ticks {
    final List<Instant> due = new CopyOnWriteArrayList<>();

    @OkuriScheduled(cron = "${tick:* * * * * *}")
    void tick(Job job) {
      due.add(job.scheduledFor().orElseThrow());
    }

    @OkuriScheduled(cron = "0 3 1 1 *", zone = "Asia/Tokyo", name = "yearly")
    void yearly() {}
  }

  @BeforeEach
  void nameTheApplication() {
    properties.addAll(List.of("spring.application.name=my shop", "okuri.worker.backoff=1ms"));
  }

  @Test
  void replicasRunEachTickOnce() {
    List<Ticks> replicas =
        Stream.generate(() -> start(Ticks.class).getBean(Ticks.class)).limit(3).toList();
    Supplier<List<Instant>> all = () -> replicas.stream().flatMap(t -> t.due.stream()).toList();

    await().atMost(PATIENCE).until(() -> all.get().size() >= 4);

    assertThat(all.get()).doesNotHaveDuplicates();
    assertThat(names()).containsExactly("Ticks.tick", "yearly");
  }

  @Test
  void aScheduleWhoseMethodHasGoneIsReportedAndThenRemovedWithADeadLetter(CapturedOutput log) {
    start(Ticks.class).close();

    start(Ticks.class, "tick=-");

    assertThat(log).contains("The schedule Ticks.tick has no @OkuriScheduled method");
    await().atMost(PATIENCE).until(() -> okuri.queue(QUEUE).stats().deadLetters() > 0);
    assertThat(names()).containsExactly("yearly");
  }

  @Test
  void anOlderReplicaLeavesANewerOnesScheduleAlone() {
    start(Ticks.class, "tick=0 0 1 1 *");

    start(Ticks.class, "tick=-");

    assertThat(names()).contains("Ticks.tick");
  }

  @Test
  void theLastMethodToGoIsReportedToo(CapturedOutput log) {
    start(Ticks.class).close();

    start();

    assertThat(log).contains("The schedule yearly has no @OkuriScheduled method");
  }

  private List<String> names() {
    return okuri.queue(QUEUE).schedules().list().stream().map(ScheduleStatus::name).toList();
  }
}
