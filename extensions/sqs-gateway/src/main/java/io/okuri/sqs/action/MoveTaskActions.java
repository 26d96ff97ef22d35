package io.okuri.sqs.action;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.okuri.MessageQueue;
import io.okuri.QueueName;
import io.okuri.QueueNotFoundException;
import io.okuri.sqs.move.MoveTask;
import io.okuri.sqs.move.MoveTaskRunner;
import io.okuri.sqs.protocol.ActionRequest;
import io.okuri.sqs.protocol.QueueAddresses;
import io.okuri.sqs.protocol.SqsError;
import io.okuri.sqs.state.QueueCache;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The actions on message move tasks. A handle is a task's id and its source queue's name. */
final class MoveTaskActions {
  private static final String SOURCE = "SourceArn";
  private static final String DESTINATION = "DestinationArn";
  private static final String RATE = "MaxNumberOfMessagesPerSecond";
  private static final String MOVED = "ApproximateNumberOfMessagesMoved";
  private static final String HANDLE = "TaskHandle";
  private static final Pattern HANDLE_PARTS = Pattern.compile("([0-9a-f-]{36}):(.+)");
  private static final int MAX_RATE = 500;

  private final QueueCache queues;
  private final MoveTaskRunner runner;

  MoveTaskActions(QueueCache queues, MoveTaskRunner runner) {
    this.queues = queues;
    this.runner = runner;
  }

  CompletableFuture<Map<String, Object>> start(ActionRequest call) {
    QueueName name = named(call, SOURCE);
    Optional<QueueName> destination =
        call.input()
            .optionalText(DESTINATION)
            .filter(arn -> !arn.isEmpty())
            .map(arn -> named(call, DESTINATION));
    Optional<Integer> rate = call.input().integer(RATE, 1, MAX_RATE);
    return queues
        .blocking(() -> open(name, SOURCE))
        .thenCompose(this::requireDeadLetterQueue)
        .thenCompose(
            source ->
                queues.blocking(
                    () -> {
                      destination.ifPresent(target -> requireFit(source, target));
                      return Map.of(
                          HANDLE, handleOf(runner.start(source, destination, rate), name));
                    }));
  }

  CompletableFuture<Map<String, Object>> list(ActionRequest call) {
    QueueName name = named(call, SOURCE);
    int max = call.input().integer("MaxResults", 1, MoveTaskRunner.KEPT).orElse(1);
    return queues.blocking(
        () -> {
          List<Map<String, Object>> tasks =
              runner.tasksOf(open(name, SOURCE)).stream()
                  .limit(max)
                  .map(task -> describe(task, name, call.addresses()))
                  .toList();
          return tasks.isEmpty() ? Map.of() : Map.of("Results", tasks);
        });
  }

  CompletableFuture<Map<String, Object>> cancel(ActionRequest call) {
    Matcher handle = HANDLE_PARTS.matcher(call.input().text(HANDLE));
    QueueName name =
        (handle.matches() ? QueueAddresses.name(handle.group(2)) : Optional.<QueueName>empty())
            .orElseThrow(
                () ->
                    SqsError.INVALID_PARAMETER.because(
                        "Value for parameter TaskHandle is invalid."));
    return queues.blocking(
        () -> {
          MessageQueue source = open(name, SOURCE);
          MoveTask task =
              runner.tasksOf(source).stream()
                  .filter(each -> each.id().equals(handle.group(1)) && each.isActive())
                  .findAny()
                  .orElseThrow(
                      () ->
                          SqsError.NO_SUCH_RESOURCE.because(
                              "The task does not exist, or has ended."));
          source.admin().configure(task.cancellation());
          return Map.of(MOVED, task.progress().moved());
        });
  }

  /** A dead letter at the front saves reading the settings of every queue. */
  private CompletableFuture<MessageQueue> requireDeadLetterQueue(MessageQueue source) {
    return queues
        .blocking(() -> source.peek().findFirst().flatMap(first -> first.deadLetter()).isPresent())
        .thenCompose(
            evident ->
                evident
                    ? completedFuture(true)
                    : DeadLetterSources.of(source.name(), queues)
                        .thenApply(found -> !found.isEmpty()))
        .thenApply(
            isOne -> {
              if (!isOne) {
                throw SqsError.INVALID_PARAMETER.because(
                    "Source queue must be configured as a Dead Letter Queue.");
              }
              return source;
            });
  }

  private void requireFit(MessageQueue source, QueueName destination) {
    if (destination.equals(source.name())
        || open(destination, DESTINATION).admin().settings().fifo()
            != source.admin().settings().fifo()) {
      throw SqsError.INVALID_PARAMETER.because(
          "The destination must be another queue of the same type as the source.");
    }
  }

  private MessageQueue open(QueueName name, String parameter) {
    try {
      return queues.node().queue(name.value());
    } catch (QueueNotFoundException e) {
      throw SqsError.NO_SUCH_RESOURCE.because(
          "The resource that you specified for the " + parameter + " parameter doesn't exist.");
    }
  }

  private static QueueName named(ActionRequest call, String parameter) {
    return QueueAddresses.inArn(call.input().text(parameter))
        .orElseThrow(
            () -> SqsError.INVALID_PARAMETER.because(parameter + " is not a queue's ARN."));
  }

  private static String handleOf(MoveTask task, QueueName source) {
    return task.id() + ":" + source;
  }

  private static Map<String, Object> describe(
      MoveTask task, QueueName source, QueueAddresses addresses) {
    Map<String, Object> entry = new LinkedHashMap<>();
    if (task.progress().status() == MoveTask.Status.RUNNING) {
      entry.put(HANDLE, handleOf(task, source));
    }
    entry.put("Status", task.progress().status().name());
    entry.put(SOURCE, addresses.arn(source));
    task.destination().ifPresent(queue -> entry.put(DESTINATION, addresses.arn(queue)));
    task.rate().ifPresent(rate -> entry.put(RATE, rate));
    entry.put(MOVED, task.progress().moved());
    entry.put(
        "ApproximateNumberOfMessagesToMove", Math.max(task.toMove(), task.progress().moved()));
    task.progress().failure().ifPresent(reason -> entry.put("FailureReason", reason));
    entry.put("StartedTimestamp", task.startedAt().toEpochMilli());
    return entry;
  }
}
