package io.okuri.sqs.action;

import io.okuri.MessageQueue;
import io.okuri.QueueOptions;
import io.okuri.QueueSettings;
import io.okuri.sqs.mapping.QueueAttributes;
import io.okuri.sqs.mapping.QueueTags;
import io.okuri.sqs.mapping.RedrivePolicy;
import io.okuri.sqs.protocol.ActionRequest;
import io.okuri.sqs.protocol.Fields;
import io.okuri.sqs.state.QueueCache;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;

/** The actions on one queue as a whole. */
final class QueueAdminActions {
  private final QueueCache queues;

  private final QueueAttributes attributes;

  QueueAdminActions(QueueCache queues, QueueAttributes attributes) {
    this.attributes = attributes;
    this.queues = queues;
  }

  CompletableFuture<Map<String, Object>> purge(ActionRequest call) {
    return queues
        .withBlocking(call.queue(), queue -> queue.admin().purgeWithDedupKeys())
        .thenApply(count -> Map.of());
  }

  CompletableFuture<Map<String, Object>> attributes(ActionRequest call) {
    List<String> names = call.input().texts("AttributeNames");
    return queues.withBlocking(
        call.queue(),
        queue -> unlessEmpty("Attributes", attributes.read(names, queue, call.addresses())));
  }

  CompletableFuture<Map<String, Object>> setAttributes(ActionRequest call) {
    Map<String, String> given = call.input().textMap("Attributes");
    if (given.isEmpty()) {
      throw Fields.missing("Attributes");
    }
    return configure(
        call,
        queue -> {
          QueueSettings settings = queue.admin().settings();
          RedrivePolicy.in(given)
              .ifPresent(policy -> policy.check(queue.name(), settings.fifo(), queues.node()));
          return queues.retention().follow(attributes.change(given, settings), settings);
        });
  }

  CompletableFuture<Map<String, Object>> tags(ActionRequest call) {
    return queues.withBlocking(
        call.queue(), queue -> unlessEmpty("Tags", QueueTags.visible(queue.admin().settings())));
  }

  CompletableFuture<Map<String, Object>> tag(ActionRequest call) {
    Map<String, String> tags = call.input().textMap("Tags");
    if (tags.isEmpty()) {
      throw Fields.missing("Tags");
    }
    return configure(
        call,
        queue ->
            QueueTags.add(tags, QueueTags.visible(queue.admin().settings()), QueueOptions.none()));
  }

  CompletableFuture<Map<String, Object>> untag(ActionRequest call) {
    List<String> keys = call.input().texts("TagKeys");
    if (keys.isEmpty()) {
      throw Fields.missing("TagKeys");
    }
    QueueOptions options = QueueTags.remove(keys);
    return configure(call, queue -> options);
  }

  private CompletableFuture<Map<String, Object>> configure(
      ActionRequest call, Function<MessageQueue, QueueOptions> change) {
    return queues.configure(call.queue(), change).thenApply(settings -> Map.of());
  }

  private static Map<String, Object> unlessEmpty(String member, Map<String, String> value) {
    return value.isEmpty() ? Map.of() : Map.of(member, value);
  }
}
