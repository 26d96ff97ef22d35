package io.okuri.sqs.action;

import io.okuri.MessageQueue;
import io.okuri.QueueName;
import io.okuri.QueueNotFoundException;
import io.okuri.QueueOptions;
import io.okuri.QueueSettings;
import io.okuri.SettingsConflictException;
import io.okuri.sqs.mapping.QueueAttributes;
import io.okuri.sqs.mapping.QueueTags;
import io.okuri.sqs.mapping.RedrivePolicy;
import io.okuri.sqs.protocol.ActionRequest;
import io.okuri.sqs.protocol.QueueAddresses;
import io.okuri.sqs.protocol.SqsError;
import io.okuri.sqs.state.QueueCache;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The actions that create, delete and find queues. */
public final class QueueLifecycleActions {
  private static final Pattern NAME = Pattern.compile("[A-Za-z0-9_-]+(\\.fifo)?");
  private static final int PAGE = 1_000;

  private final QueueCache queues;

  private final QueueAttributes attributes;

  public QueueLifecycleActions(QueueCache queues, QueueAttributes attributes) {
    this.attributes = attributes;
    this.queues = queues;
  }

  CompletableFuture<Map<String, Object>> create(ActionRequest call) {
    QueueName name = new QueueName(call.input().text("QueueName"));
    Map<String, String> given = new HashMap<>(call.input().textMap("Attributes"));
    Optional<Boolean> fifo =
        Optional.ofNullable(given.remove(QueueAttributes.FIFO))
            .map(value -> QueueAttributes.flag(QueueAttributes.FIFO, value));
    Map<String, String> tags = call.input().textMap("tags");
    return queues.blocking(
        () -> {
          QueueSettings settings =
              queues
                  .readSettings(name)
                  .orElseGet(() -> create(name, fifo.orElse(false), given, tags));
          if (fifo.orElse(settings.fifo()) != settings.fifo()
              || !attributes.areMet(given, settings, call.addresses())
              || QueueTags.contradict(tags, settings)) {
            throw SqsError.QUEUE_EXISTS.because(
                "A queue already exists with the same name and different attributes or tags.");
          }
          return Map.of("QueueUrl", call.addresses().url(name));
        });
  }

  CompletableFuture<Map<String, Object>> delete(ActionRequest call) {
    QueueName name = call.queue();
    return queues.withBlocking(
        name,
        queue -> {
          queue.admin().delete();
          queues.forget(name);
          return Map.of();
        });
  }

  CompletableFuture<Map<String, Object>> url(ActionRequest call) {
    QueueName name =
        QueueAddresses.name(call.input().text("QueueName"))
            .orElseThrow(() -> new QueueNotFoundException("no queue can have that name"));
    return queues.blocking(
        () -> Map.of("QueueUrl", call.addresses().url(queues.node().queue(name.value()).name())));
  }

  public CompletableFuture<Map<String, Object>> list(ActionRequest call) {
    String prefix = call.input().optionalText("QueueNamePrefix").orElse("");
    return queues.blocking(
        () ->
            page(
                call,
                "QueueUrls",
                queues.node().queues().stream().filter(name -> name.value().startsWith(prefix))));
  }

  public CompletableFuture<Map<String, Object>> deadLetterSources(ActionRequest call) {
    QueueName target = call.queue();
    return queues
        .withBlocking(target, queue -> queue.admin().settings())
        .thenCompose(exists -> DeadLetterSources.of(target, queues))
        .thenApply(sources -> page(call, "queueUrls", sources.stream()));
  }

  private QueueSettings create(
      QueueName name, boolean fifo, Map<String, String> given, Map<String, String> tags) {
    if (!NAME.matcher(name.value()).matches() || name.value().endsWith(".fifo") != fifo) {
      throw SqsError.INVALID_PARAMETER.because(
          "A queue's name may have only letters, digits, hyphens and underscores, and must end in .fifo if and only if FifoQueue is true.");
    }
    QueueOptions options = QueueTags.add(tags, Map.of(), attributes.ofNewQueue(given, fifo));
    RedrivePolicy.in(given).ifPresent(policy -> policy.check(name, fifo, queues.node()));
    try {
      MessageQueue queue = queues.node().openOrCreate(name.value(), options);
      queues.retention().enforce(queue);
      return queue.admin().settings();
    } catch (SettingsConflictException createdMeanwhile) {
      return queues.node().queue(name.value()).admin().settings();
    } finally {
      queues.forget(name);
    }
  }

  /** The token is the last name given, so that any gateway can go on from it. */
  private static Map<String, Object> page(
      ActionRequest call, String member, Stream<QueueName> sorted) {
    Optional<Integer> max = call.input().integer("MaxResults", 1, PAGE);
    String after = call.input().optionalText("NextToken").orElse("");
    List<QueueName> rest = sorted.filter(name -> name.value().compareTo(after) > 0).toList();
    List<QueueName> page = rest.subList(0, Math.min(rest.size(), max.orElse(PAGE)));
    Map<String, Object> reply = new HashMap<>();
    // The model requires the list of sources. SQS leaves out any other list that is empty.
    if (!page.isEmpty() || member.equals("queueUrls")) {
      reply.put(member, page.stream().map(call.addresses()::url).toList());
    }
    if (max.isPresent() && page.size() < rest.size()) {
      reply.put("NextToken", page.get(page.size() - 1).value());
    }
    return reply;
  }
}
