package io.okuri.sqs;

import io.okuri.MessageQueue;
import io.okuri.QueueOptions;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;

/** The actions on one queue as a whole. */
final class Administration {
  private final Queues queues;

  Administration(Queues queues) {
    this.queues = queues;
  }

  CompletableFuture<Map<String, Object>> purge(Call call) {
    return queues
        .withBlocking(call.queue(), queue -> queue.admin().purge())
        .thenApply(count -> Map.of());
  }

  CompletableFuture<Map<String, Object>> attributes(Call call) {
    List<String> names = call.input().texts("AttributeNames");
    return queues.withBlocking(
        call.queue(),
        queue -> unlessEmpty("Attributes", QueueAttributes.read(names, queue, call.addresses())));
  }

  CompletableFuture<Map<String, Object>> setAttributes(Call call) {
    Map<String, String> attributes = call.input().textMap("Attributes");
    if (attributes.isEmpty()) {
      throw Fields.missing("Attributes");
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

  CompletableFuture<Map<String, Object>> tags(Call call) {
    return queues.withBlocking(
        call.queue(), queue -> unlessEmpty("Tags", Tags.visible(queue.admin().settings())));
  }

  CompletableFuture<Map<String, Object>> tag(Call call) {
    QueueOptions options = Tags.add(call.input().textMap("Tags"), QueueOptions.none());
    return configure(call, queue -> options);
  }

  CompletableFuture<Map<String, Object>> untag(Call call) {
    QueueOptions options = Tags.remove(call.input().texts("TagKeys"));
    return configure(call, queue -> options);
  }

  private CompletableFuture<Map<String, Object>> configure(
      Call call, Function<MessageQueue, QueueOptions> change) {
    return queues.configure(call.queue(), change).thenApply(settings -> Map.of());
  }

  private static Map<String, Object> unlessEmpty(String member, Map<String, String> value) {
    return value.isEmpty() ? Map.of() : Map.of(member, value);
  }
}
