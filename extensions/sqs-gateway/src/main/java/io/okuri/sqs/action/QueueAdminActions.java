package io.okuri.sqs.action;

import io.okuri.MessageQueue;
import io.okuri.QueueOptions;
import io.okuri.sqs.mapping.QueueAttributes;
import io.okuri.sqs.mapping.QueueTags;
import io.okuri.sqs.mapping.RedrivePolicy;
import io.okuri.sqs.protocol.ActionRequest;
import io.okuri.sqs.protocol.JsonFields;
import io.okuri.sqs.state.QueueCache;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;

/** The actions on one queue as a whole. */
final class QueueAdminActions {
  private final QueueCache queues;

  QueueAdminActions(QueueCache queues) {
    this.queues = queues;
  }

  CompletableFuture<Map<String, Object>> purge(ActionRequest call) {
    return queues
        .withBlocking(call.queue(), queue -> queue.admin().purge())
        .thenApply(count -> Map.of());
  }

  CompletableFuture<Map<String, Object>> attributes(ActionRequest call) {
    List<String> names = call.input().texts("AttributeNames");
    return queues.withBlocking(
        call.queue(),
        queue -> unlessEmpty("Attributes", QueueAttributes.read(names, queue, call.addresses())));
  }

  CompletableFuture<Map<String, Object>> setAttributes(ActionRequest call) {
    Map<String, String> attributes = call.input().textMap("Attributes");
    if (attributes.isEmpty()) {
      throw JsonFields.missing("Attributes");
    }
    return configure(
        call,
        queue -> {
          boolean fifo = queue.admin().settings().fifo();
          RedrivePolicy.in(attributes)
              .ifPresent(policy -> policy.check(queue.name(), fifo, queues.node()));
          return QueueAttributes.apply(attributes, fifo, QueueAttributes.ofChangedQueue());
        });
  }

  CompletableFuture<Map<String, Object>> tags(ActionRequest call) {
    return queues.withBlocking(
        call.queue(), queue -> unlessEmpty("Tags", QueueTags.visible(queue.admin().settings())));
  }

  CompletableFuture<Map<String, Object>> tag(ActionRequest call) {
    QueueOptions options = QueueTags.add(call.input().textMap("Tags"), QueueOptions.none());
    return configure(call, queue -> options);
  }

  CompletableFuture<Map<String, Object>> untag(ActionRequest call) {
    QueueOptions options = QueueTags.remove(call.input().texts("TagKeys"));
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
