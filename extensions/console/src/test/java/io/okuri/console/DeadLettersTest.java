package io.okuri.console;

import static org.assertj.core.api.Assertions.assertThat;

import io.okuri.Message;
import io.okuri.MessageQueue;
import io.okuri.QueueOptions;
import java.util.Collections;
import java.util.List;
import org.junit.jupiter.api.Test;

class DeadLettersTest extends ConsoleTestBase {
  @Test
  void aSharedDeadLetterQueueIsCountedOnceAndEachQueueTouchesOnlyItsOwn() throws Exception {
    QueueOptions shared = QueueOptions.none().withDeadLetterQueue("graves");
    MessageQueue a = application.openOrCreate("a", shared);
    application.openOrCreate("b", shared);
    kill(a, Collections.nCopies(5, Message.of("x")), job -> "why");
    serve(Mount.STANDALONE, WRITABLE);

    assertThat(get("").body()).contains("2 queues", "Dead letters</dt><dd>5<", "Ready</dt><dd>0<");
    assertThat(get("queues/b/dead-letters").body()).contains("other queues");
    assertThat(get("queues/b/discard?group=all").statusCode()).isEqualTo(404);
    assertThat(ended(start("queues/b/discard"))).contains("Done: 0 messages");
    assertThat(a.stats().deadLetters()).isEqualTo(5);
  }

  @Test
  void aStoppedDiscardSaysExactlyHowManyItTook() throws Exception {
    MessageQueue jobs = application.openOrCreate("jobs");
    kill(jobs, Collections.nCopies(20_000, Message.of("x")), job -> "why");
    serve(Mount.STANDALONE, WRITABLE);
    assertThat(get("queues/jobs/discard?group=all").body()).contains(" and 20,000 dead letters");

    String task = start("queues/jobs/discard");
    post(task, "");

    assertThat(ended(task)).contains("%,d messages".formatted(20_000 - jobs.stats().deadLetters()));
  }

  @Test
  void aQueueThatIsCreatedAgainIsOpenedAgainAndADeletedOneLeavesTheOverview() throws Exception {
    MessageQueue jobs = application.openOrCreate("jobs");
    application.openOrCreate("doomed");
    kill(jobs, List.of(Message.of("x")), job -> "first");
    serve(Mount.STANDALONE, WRITABLE);
    assertThat(get("").body()).contains("doomed");
    assertThat(get("queues/jobs/dead-letters").body()).contains("first");

    application.delete("doomed");
    application.delete("jobs-dlq");
    kill(jobs, List.of(Message.of("x")), job -> "second");
    post("queues/jobs/resume", ""); // After a change, the next page is a refresh.

    assertThat(get("queues/jobs/dead-letters").body()).contains("second");
    assertThat(get("").body()).doesNotContain("doomed");
  }

  private String start(String action) throws Exception {
    return post(action, "group=all").headers().firstValue("Location").orElseThrow();
  }

  private String ended(String task) throws Exception {
    until(() -> !get(task).body().contains("so far"));
    return get(task).body();
  }
}
