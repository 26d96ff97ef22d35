package io.okuri.console;

import static org.assertj.core.api.Assertions.assertThat;

import io.okuri.Message;
import io.okuri.MessageQueue;
import io.okuri.console.store.QueueWatches;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** What the pages ask of the bucket. */
class CostTest extends ConsoleTestBase {
  @Test
  void tenTabsCostWhatOneDoesAndNoneCostsNothing() throws Exception {
    application.openOrCreate("jobs").send(Message.of("job"));
    for (String page :
        List.of("", "queues/jobs", "queues/jobs/messages", "queues/jobs/schedules")) {
      assertThat(costOfTabs(10, page)).as(page).isPositive().isLessThan(2 * costOfTabs(1, page));
    }

    requests.set(0);
    Thread.sleep(6_000); // Longer than the time between a page's refreshes.
    assertThat(requests).hasValue(0);
  }

  @Test
  void anOverviewOfAThousandQueuesReadsOnlySomeAtATime() throws Exception {
    for (int i = 0; i < 1000; i++) {
      application.openOrCreate("q" + i);
    }

    int listing = 1000;
    assertThat(costOfTabs(1, "")).isLessThan(listing + 5 * QueueWatches.READ_AT_ONCE);
    post("queues/q0/resume", ""); // After a change, the next page is a refresh.
    requests.set(0);
    assertThat(get("").body()).contains("1,000 queues", "in turn", "Next").hasSizeLessThan(100_000);
    assertThat(requests).hasValueBetween(QueueWatches.READ_AT_ONCE, 5 * QueueWatches.READ_AT_ONCE);
  }

  @Test
  void thePagesOfALongQueueReadOnlyItsFrontYetARedriveTakesAllItsDeadLetters() throws Exception {
    MessageQueue jobs = application.openOrCreate("jobs");
    kill(jobs, Collections.nCopies(25_000, Message.of("dead")), job -> "why");
    jobs.sendAll(Collections.nCopies(300_000, Message.of("job")));

    for (String page : List.of("", "/messages", "/messages?attribute=a%3Db", "/dead-letters")) {
      assertThat(costOfTabs(1, "queues/jobs" + page)).as(page).isLessThan(100);
    }
    assertThat(get("queues/jobs/dead-letters").body()).contains("The first 10,000 dead letters");
    String task =
        post("queues/jobs/redrive", "group=all").headers().firstValue("Location").orElseThrow();
    until(() -> get(task).body().contains("Done: 25,000 messages"));
    assertThat(jobs.stats().ready()).isEqualTo(325_000);
  }

  /** On a new console. */
  private int costOfTabs(int tabs, String page) throws Exception {
    serve(Mount.STANDALONE, WRITABLE);
    requests.set(0);
    HttpRequest request = HttpRequest.newBuilder(root.resolve(page)).build();
    List<CompletableFuture<HttpResponse<Void>>> loads =
        Stream.generate(() -> http.sendAsync(request, HttpResponse.BodyHandlers.discarding()))
            .limit(tabs)
            .toList();
    assertThat(loads).allMatch(load -> load.join().statusCode() == 200);
    return requests.get();
  }
}
