package io.okuri.sqs;

import static io.okuri.sqs.SqsClients.assertRefused;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.okuri.Delivery;
import io.okuri.Message;
import io.okuri.MessageQueue;
import io.okuri.QueueOptions;
import io.okuri.ReceiveOptions;
import io.okuri.sqs.protocol.Protocol;
import java.io.IOException;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import software.amazon.awssdk.services.sqs.SqsClient;
import software.amazon.awssdk.services.sqs.model.ListMessageMoveTasksResultEntry;
import software.amazon.awssdk.services.sqs.model.ResourceNotFoundException;
import software.amazon.awssdk.services.sqs.model.SqsException;

/** Version 1.12.367 of the SDK is older than these actions, so their Query form is sent by hand. */
class MoveTasksTest extends GatewayTestBase {
  private static final String DEAD = arn("dead");

  private MessageQueue jobs;
  private MessageQueue dead;
  private SqsClient other;

  @BeforeEach
  void createQueues() {
    create("dead");
    create("jobs", Map.of("RedrivePolicy", redrivePolicy("dead", 1)));
    jobs = java.queue("jobs");
    dead = java.queue("dead");
    other = client(start(b -> b).uri());
  }

  @Test
  void deadLettersReturnToTheirSourceAndAnyGatewaySaysSo() throws InterruptedException {
    deadLetter(3);

    sqs.startMessageMoveTask(r -> r.sourceArn(DEAD));

    ListMessageMoveTasksResultEntry task = awaitEnd();
    assertThat(task.status()).isEqualTo("COMPLETED");
    assertThat(task.taskHandle()).isNull();
    assertThat(task.sourceArn()).isEqualTo(DEAD);
    assertThat(task.approximateNumberOfMessagesMoved()).isEqualTo(3);
    assertThat(task.approximateNumberOfMessagesToMove()).isEqualTo(3);
    assertThat(task.startedTimestamp()).isEqualTo(clock.millis());
    assertThat(jobs.stats().ready()).isEqualTo(3);
    assertThat(sqs.listQueueTags(r -> r.queueUrl("dead")).tags()).isEmpty();
  }

  @Test
  void aSlowTaskIsTheOnlyOneAndAnotherGatewayCancelsIt() throws InterruptedException {
    String handle = startSlowTask();
    assertThat(await(task -> task.approximateNumberOfMessagesMoved() > 0).taskHandle())
        .isEqualTo(handle);
    assertRefused(
        "InvalidParameterValue", () -> other.startMessageMoveTask(r -> r.sourceArn(DEAD)));

    other.cancelMessageMoveTask(r -> r.taskHandle(handle));

    ListMessageMoveTasksResultEntry task = awaitEnd();
    assertThat(task.status()).isEqualTo("CANCELLED");
    assertThat(task.destinationArn()).isEqualTo(arn("jobs"));
    assertThat(task.maxNumberOfMessagesPerSecond()).isOne();
    Thread.sleep(2_500);
    // The message that was on its way may not have been counted.
    assertThat(jobs.stats().ready() - task.approximateNumberOfMessagesMoved()).isBetween(0L, 1L);
    assertThatThrownBy(() -> other.cancelMessageMoveTask(r -> r.taskHandle(handle)))
        .isInstanceOf(ResourceNotFoundException.class);
  }

  @Test
  void aTaskWhoseGatewayStopsHasFailedAndAnotherMovesTheRestOnce() throws InterruptedException {
    startSlowTask();
    gateway.close();

    assertThat(latest().status()).isEqualTo("FAILED");
    assertThat(latest().failureReason()).contains("stopped");
    clock.advance(Duration.ofSeconds(1));
    other.startMessageMoveTask(r -> r.sourceArn(DEAD).destinationArn(arn("jobs")));
    assertThat(awaitEnd().status()).isEqualTo("COMPLETED");
    assertThat(jobs.stats().ready()).isEqualTo(200);
  }

  @Test
  void aTaskWhoseGatewayDiedFailsAfterAMinute() {
    startSlowTask();
    Map<String, String> whileRunning = dead.admin().settings().tags();
    gateway.close();
    whileRunning.forEach(
        (name, value) -> dead.admin().configure(QueueOptions.none().withTag(name, value)));
    assertThat(latest().status()).isEqualTo("RUNNING");

    clock.advance(Duration.ofSeconds(61));

    assertThat(latest().status()).isEqualTo("FAILED");
    other.startMessageMoveTask(r -> r.sourceArn(DEAD));
  }

  @Test
  void ofRacingStartsOneAtMostRuns() {
    dead.sendAll(Collections.nCopies(200, Message.of("x")));

    long started =
        IntStream.range(0, 6).parallel().filter(i -> starts(i % 2 == 0 ? sqs : other)).count();

    assertThat(started).isOne();
    assertThat(other.listMessageMoveTasks(r -> r.sourceArn(DEAD).maxResults(10)).results())
        .hasSize(1);
  }

  @Test
  void aTaskFailsIfItsDestinationGoes() throws InterruptedException {
    startSlowTask();
    jobs.admin().delete();

    assertThat(awaitEnd().status()).isEqualTo("FAILED");
  }

  @Test
  void aTaskFailsIfAMessageHasNoSourceToReturnTo() throws InterruptedException {
    dead.send(Message.of("sent here directly"));
    sqs.startMessageMoveTask(r -> r.sourceArn(DEAD));

    assertThat(awaitEnd().failureReason()).isEqualTo("CouldNotDetermineMessageSource");
  }

  @Test
  void theTenLatestAreRemembered() throws InterruptedException {
    for (int i = 0; i < 12; i++) {
      clock.advance(Duration.ofSeconds(1));
      sqs.startMessageMoveTask(r -> r.sourceArn(DEAD));
      awaitEnd();
    }

    assertThat(other.listMessageMoveTasks(r -> r.sourceArn(DEAD).maxResults(10)).results())
        .extracting(task -> (clock.millis() - task.startedTimestamp()) / 1_000)
        .containsExactly(0L, 1L, 2L, 3L, 4L, 5L, 6L, 7L, 8L, 9L);
    assertThat(dead.admin().settings().tags().keySet())
        .filteredOn(name -> name.contains("MoveTask"))
        .hasSize(10);
  }

  @Test
  void aBadRequestStartsNothing() {
    create("ordered.fifo", Map.of("FifoQueue", "true"));
    String invalid = "InvalidParameterValue";
    String absent = "ResourceNotFoundException";

    assertRefused(invalid, () -> sqs.startMessageMoveTask(r -> r.sourceArn("arn")));
    assertRefused(invalid, () -> sqs.startMessageMoveTask(r -> r.sourceArn(arn("jobs"))));
    assertRefused(absent, () -> sqs.startMessageMoveTask(r -> r.sourceArn(arn("absent"))));
    assertRefused(
        absent,
        () -> sqs.startMessageMoveTask(r -> r.sourceArn(DEAD).destinationArn(arn("absent"))));
    assertRefused(
        invalid, () -> sqs.startMessageMoveTask(r -> r.sourceArn(DEAD).destinationArn(DEAD)));
    assertRefused(
        invalid,
        () -> sqs.startMessageMoveTask(r -> r.sourceArn(DEAD).destinationArn(arn("ordered.fifo"))));
    assertRefused(
        invalid,
        () -> sqs.startMessageMoveTask(r -> r.sourceArn(DEAD).maxNumberOfMessagesPerSecond(501)));
    assertRefused(invalid, () -> sqs.cancelMessageMoveTask(r -> r.taskHandle("garbled")));
    assertThat(sqs.listMessageMoveTasks(r -> r.sourceArn(DEAD)).results()).isEmpty();
  }

  @Test
  void theQueryProtocolHasThemToo() throws IOException {
    dead.sendAll(Collections.nCopies(200, Message.of("x")));
    String source = "{\"SourceArn\":\"" + DEAD + "\"";
    RawConnection connection = closing(new RawConnection(gateway.uri(), Protocol.QUERY));

    String started =
        connection
            .post(
                "StartMessageMoveTask",
                source
                    + ",\"DestinationArn\":\""
                    + arn("jobs")
                    + "\",\"MaxNumberOfMessagesPerSecond\":1}")
            .read()
            .body();
    String handle = started.replaceAll(".*<TaskHandle>|</TaskHandle>.*", "");

    assertThat(connection.post("ListMessageMoveTasks", source + ",\"MaxResults\":5}").read().body())
        .contains(
            "<ListMessageMoveTasksResult><ListMessageMoveTasksResultEntry><TaskHandle>" + handle,
            "<Status>RUNNING<");
    assertThat(
            connection
                .post("CancelMessageMoveTask", "{\"TaskHandle\":\"" + handle + "\"}")
                .read()
                .body())
        .contains("<CancelMessageMoveTaskResult><ApproximateNumberOfMessagesMoved>");
  }

  private static boolean starts(SqsClient through) {
    try {
      through.startMessageMoveTask(
          r -> r.sourceArn(DEAD).destinationArn(arn("jobs")).maxNumberOfMessagesPerSecond(1));
      return true;
    } catch (SqsException e) {
      assertThat(e).hasMessageContaining("already a task");
      return false;
    }
  }

  private String startSlowTask() {
    dead.sendAll(Collections.nCopies(200, Message.of("x")));
    return sqs.startMessageMoveTask(
            r -> r.sourceArn(DEAD).destinationArn(arn("jobs")).maxNumberOfMessagesPerSecond(1))
        .taskHandle();
  }

  private void deadLetter(int count) throws InterruptedException {
    jobs.sendAll(Collections.nCopies(count, Message.of("x")));
    List<Delivery> all = jobs.receive(ReceiveOptions.upTo(count));
    jobs.nackAll(all.stream().map(Delivery::receipt).toList(), Duration.ZERO);
    while (dead.stats().ready() < count) {
      Thread.sleep(20);
    }
  }

  private ListMessageMoveTasksResultEntry latest() {
    return other.listMessageMoveTasks(r -> r.sourceArn(DEAD)).results().get(0);
  }

  private ListMessageMoveTasksResultEntry awaitEnd() throws InterruptedException {
    return await(task -> !List.of("RUNNING", "CANCELLING").contains(task.status()));
  }

  private ListMessageMoveTasksResultEntry await(
      Predicate<ListMessageMoveTasksResultEntry> condition) throws InterruptedException {
    while (!condition.test(latest())) {
      Thread.sleep(20);
    }
    return latest();
  }
}
