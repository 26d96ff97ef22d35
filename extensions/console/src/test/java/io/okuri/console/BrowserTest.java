package io.okuri.console;

import static java.time.Duration.ofHours;
import static org.assertj.core.api.Assertions.assertThat;

import io.okuri.Delivery;
import io.okuri.JobStatus;
import io.okuri.Message;
import io.okuri.MessageQueue;
import io.okuri.QueueOptions;
import io.okuri.QueuedMessage;
import io.okuri.ReceiveOptions;
import io.okuri.Schedule;
import java.nio.charset.StandardCharsets;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.openqa.selenium.Keys;

/**
 * The console as an operator uses it. Screenshots of its pages go to {@code target/screenshots}.
 */
class BrowserTest extends ConsoleTestBase {
  private static final String MARKUP =
      "\"'></textarea></pre><img class=planted src=x onerror=alert(1)>{{base}}";

  private static Browser browser;

  @BeforeAll
  static void startBrowser() {
    browser = Browser.start();
  }

  @AfterAll
  static void quit() {
    if (browser != null) {
      browser.close();
    }
  }

  @BeforeEach
  void widen() {
    browser.emulate(1280, "light");
  }

  @AfterEach
  void noScriptFailedAndNoPolicyWasBroken() {
    browser.driver().get("about:blank");
    assertThat(browser.errors()).isEmpty();
  }

  @ParameterizedTest
  @EnumSource
  void anOperatorFindsWhyAQueueIsStuckAndMendsIt(Mount mount) throws Exception {
    application.openOrCreate("a-healthy-one");
    MessageQueue stuck = application.openOrCreate("stuck");
    stuck.send(Message.of("waits"));
    stuck.admin().pause();
    visit(mount);

    assertThat(browser.find("tbody tr").getText()).contains("stuck", "Paused");
    browser.click("stuck");
    browser.waitFor("Nothing is delivered until the queue is resumed");
    browser.find("button.primary").sendKeys(Keys.ENTER);

    browser.waitFor("Nothing is holding this queue up");
    assertThat(stuck.stats().paused()).isFalse();
  }

  @ParameterizedTest
  @EnumSource
  void oneGroupOfDeadLettersIsRedrivenAndAnotherDiscarded(Mount mount) throws Exception {
    MessageQueue hooks = application.openOrCreate("hooks");
    kill(hooks, messages("1", "22", "333"), job -> "HTTP 503 after " + job.text() + " ms");
    kill(hooks, messages("4", "5"), job -> "HTTP 404 after " + job.text() + " ms");
    kill(hooks, messages("6"), job -> "no address for " + job.id());
    visit(mount);
    browser.click("6");

    browser.click("Redrive", "HTTP 503");
    browser.waitFor("Done: 3 messages");
    assertThat(hooks.peek().map(QueuedMessage::text)).containsExactlyInAnyOrder("1", "22", "333");

    browser.click("Back to the dead letters");
    browser.click("Discard…", "HTTP 404");
    browser.waitFor("This discards 2 dead letters for good");
    assertThat(hooks.stats().deadLetters()).isEqualTo(3);
    browser.click("Discard 2 dead letters");
    browser.waitFor("Done: 2 messages");

    browser.click("Back to the dead letters");
    browser.click("6", "no address");
    browser.click("Redrive to hooks");
    browser.waitFor("The message is back in its queue");
    assertThat(hooks.stats().ready()).isEqualTo(4);
    assertThat(hooks.stats().deadLetters()).isZero();
  }

  @ParameterizedTest
  @EnumSource
  void aRunningJobIsCancelled(Mount mount) throws Exception {
    MessageQueue reports = application.openOrCreate("reports", KEEP);
    UUID id = startLongJob(reports, Message.of("long"), "page 4");
    visit(mount);
    browser.click("reports");
    browser.click("Messages");
    browser.find("input[name=id]").sendKeys(id.toString(), Keys.ENTER);
    browser.waitFor("40% · page 4");

    browser.click("Cancel…");
    browser.click("Cancel 1 message");

    browser.waitFor("Its worker is being told to stop");
    assertThat(reports.awaitJob(id, ofHours(1)).join().orElseThrow().state())
        .isEqualTo(JobStatus.State.CANCELLED);
    until(() -> browser.find("h1").getText().equalsIgnoreCase("Message cancelled"));
  }

  @ParameterizedTest
  @EnumSource
  void aScheduleIsRunAndPaused(Mount mount) throws Exception {
    MessageQueue reports = application.openOrCreate("reports");
    reports.schedules().put("other", Schedule.cron("@yearly"), Message.of("not this"));
    reports.schedules().put("usage", Schedule.cron("@yearly"), Message.of("usage"));
    visit(mount);
    browser.click("reports");
    browser.click("Schedules");

    browser.click("Run now", "usage");
    browser.waitFor("An extra run is sent");
    browser.click("Pause", "usage");
    browser.waitFor("The schedule is changed");

    assertThat(reports.peek().map(QueuedMessage::text)).containsExactly("usage");
    assertThat(reports.schedules().list()).map(one -> one.paused()).containsExactly(false, true);
  }

  @Test
  void aMessageIsSentRetriedAndPurged() throws Exception {
    MessageQueue jobs = application.openOrCreate("jobs");
    visit(Mount.UNDER_A_PATH);
    browser.open(root.resolve("queues/jobs/send"));
    browser.find("[name=body]").sendKeys("é\n" + MARKUP);
    browser.find("[name=delay]").sendKeys("soon", Keys.ENTER);
    until(() -> browser.count("main [role=alert]") == 1);
    browser.find("[name=delay]").clear();
    browser.find("[name=delay]").sendKeys("1h", Keys.ENTER);

    browser.click("Follow it");
    browser.click("Retry now");
    browser.waitFor("The message is ready now");
    assertThat(jobs.peek().map(QueuedMessage::text)).containsExactly("é\n" + MARKUP);

    browser.click("Summary");
    browser.click("Purge…");
    browser.click("Purge 1 message");
    browser.waitFor("The queue is purged");
    assertThat(jobs.stats().isEmpty()).isTrue();
  }

  @Test
  void aLongSearchGoesOnByItselfAndCanBeStopped() throws Exception {
    MessageQueue jobs = application.openOrCreate("jobs");
    jobs.sendAll(Collections.nCopies(100_000, Message.of("hay")));
    jobs.send(Message.of("needle").withAttribute("kind", "x"));
    visit(Mount.STANDALONE);
    String search = "queues/jobs/messages?attribute=kind%3Dx";
    get(search);

    thawed = new CompletableFuture<>();
    browser.open(root.resolve(search));
    browser.click("Stop searching");
    browser.waitFor("The search has stopped");
    thawed.complete(null);

    browser.click("Keep searching");
    browser.waitFor("needle");
  }

  @Test
  void withTheStoreDownAPageSaysSoAndThenRecoversAndDrawsItsCharts() throws Exception {
    application.openOrCreate("jobs");
    serve(Mount.STANDALONE, WRITABLE);
    thawed = new CompletableFuture<>();

    browser.open(root);
    assertThat(browser.text()).contains("The store is not answering");
    browser.screenshot("store-down");
    thawed.complete(null);

    browser.waitFor("1 queue");
    until(() -> browser.count(".chart canvas") > 0);
  }

  @ParameterizedTest
  @EnumSource
  void onEveryPageMarkupStaysTextAndNothingIsInaccessible(Mount mount) throws Exception {
    Map<String, String> pages = plantMarkup();
    visit(mount);
    browser.open(root.resolve("queues/dead/dead-letters"));
    browser.click("Redrive", "another");
    browser.waitFor("Done: 1 message");
    pages.put("task", browser.driver().getCurrentUrl());
    int width = mount == Mount.STANDALONE ? 1280 : 390;

    List<String> withoutMarkup = new ArrayList<>();
    for (Map.Entry<String, String> page : pages.entrySet()) {
      browser.emulate(width, mount == Mount.STANDALONE ? "light" : "dark");
      browser.open(root.resolve(page.getValue()));

      assertThat(browser.count(".planted, main b")).as(page.getKey()).isZero();
      if (!browser.text().contains("<img class=planted")) {
        withoutMarkup.add(page.getKey());
      }
      assertThat(browser.pageSize("Width")).as(page.getKey()).isEqualTo(width);
      assertThat(browser.accessibilityFaults()).as(page.getKey()).isEmpty();
      browser.screenshot(page.getKey() + "-" + width);
    }
    assertThat(withoutMarkup)
        .containsExactly(
            "overview", "binary", "send", "purge", "no-schedules", "not-found", "task");
  }

  /** Puts markup in every field that users fill, and gives the pages by name. */
  private Map<String, String> plantMarkup() {
    Message marked = Message.of(MARKUP).withTenant(MARKUP).withAttribute(MARKUP, MARKUP);
    MessageQueue dead = application.openOrCreate("dead");
    kill(dead, List.of(marked, marked), job -> MARKUP);
    UUID letter = application.queue("dead-dlq").peek().findFirst().orElseThrow().id();
    kill(dead, messages("other"), job -> "another error");
    MessageQueue fifo = application.openOrCreate("fifo", QueueOptions.none().withFifo(true));
    fifo.sendAll(Collections.nCopies(2, marked.withGroup(MARKUP)));
    fifo.nack(receiveOne(fifo).receipt(), ofHours(1));
    MessageQueue jobs = application.openOrCreate("jobs", KEEP.withTag("note", MARKUP));
    jobs.send(marked);
    Delivery done = receiveOne(jobs);
    String json =
        "{\"html\":\"" + MARKUP.replace("\"", "") + "\",\"n\":[1.10,12345678901234567890]}";
    jobs.ackWithResult(done.receipt(), json.getBytes(StandardCharsets.UTF_8));
    UUID running = startLongJob(jobs, marked, MARKUP);
    UUID binary = jobs.send(Message.of(new byte[] {0, 1, -1, '<'}).withDelay(ofHours(1))).id();
    jobs.sendAll(Collections.nCopies(3, marked.withDelay(ofHours(1))));
    jobs.schedules().put("nightly", Schedule.cron("@yearly"), marked);

    Map<String, String> pages = new LinkedHashMap<>();
    pages.put("overview", "");
    pages.put("queue", "queues/jobs");
    pages.put("blocked", "queues/fifo");
    pages.put("messages", "queues/jobs/messages?tenant=");
    pages.put("running", "queues/jobs/messages/" + running);
    pages.put("result", "queues/jobs/messages/" + done.id());
    pages.put("binary", "queues/jobs/messages/" + binary);
    pages.put("dead-letters", "queues/dead/dead-letters");
    pages.put("dead-letter", "queues/dead-dlq/messages/" + letter);
    pages.put("schedules", "queues/jobs/schedules");
    pages.put("send", "queues/jobs/send?body=%3C/textarea%3E%3Cb%3Ex&tenant=%22%3E%3Cb%3E");
    pages.put("purge", "queues/jobs/purge");
    pages.put("no-schedules", "queues/dead/schedules");
    pages.put("not-found", "queues/missing");
    return pages;
  }

  private void visit(Mount mount) throws Exception {
    serve(mount, WRITABLE);
    browser.open(root);
  }

  private static Delivery receiveOne(MessageQueue queue) {
    return queue.receive(ReceiveOptions.upTo(1)).get(0);
  }

  private static UUID startLongJob(MessageQueue queue, Message message, String note) {
    UUID id = queue.send(message).id();
    queue
        .worker(
            job -> {
              job.setProgress(40, note);
              new CountDownLatch(1).await();
            })
        .shutdownTimeout(Duration.ZERO)
        .start();
    until(() -> queue.job(id).orElseThrow().progress().isPresent());
    return id;
  }

  private static List<Message> messages(String... bodies) {
    return Stream.of(bodies).map(Message::of).toList();
  }
}
