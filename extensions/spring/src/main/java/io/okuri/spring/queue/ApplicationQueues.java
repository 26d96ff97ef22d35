package io.okuri.spring.queue;

import io.okuri.MessageQueue;
import io.okuri.Okuri;
import io.okuri.QueueNotFoundException;
import io.okuri.QueueOptions;
import io.okuri.SettingsConflictException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.function.Function;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** The queues that an application uses, each opened once. Those that it declares are created. */
public final class ApplicationQueues {
  private static final Logger LOG = LoggerFactory.getLogger(ApplicationQueues.class);

  private final Okuri node;
  private final Map<String, QueueOptions> declared;
  private final Consumer<MessageQueue> onDeclared;
  private final Map<String, MessageQueue> open = new ConcurrentHashMap<>();

  public ApplicationQueues(
      Okuri node, Map<String, QueueOptions> declared, Consumer<MessageQueue> onDeclared) {
    this.node = node;
    this.declared = new ConcurrentHashMap<>(declared);
    this.onDeclared = onDeclared;
  }

  /** Has a queue created at its first use, with the properties' settings and these changes. */
  public void declare(String name, Function<QueueOptions, QueueOptions> more) {
    declared.put(name, more.apply(declared.getOrDefault(name, QueueOptions.none())));
  }

  public List<MessageQueue> allDeclared() {
    return declared.keySet().stream().sorted().map(this::get).toList();
  }

  public MessageQueue get(String name) {
    MessageQueue queue = open.get(name);
    if (queue == null) {
      // Not in computeIfAbsent, where a slow store would block other names. Opening twice is safe.
      queue = open(name);
      open.put(name, queue);
    }
    return queue;
  }

  /** Uses a queue, and opens it again if it has been deleted meanwhile. */
  <T> T use(String name, Function<MessageQueue, T> action) {
    MessageQueue queue = get(name);
    try {
      return action.apply(queue);
    } catch (QueueNotFoundException deleted) {
      open.remove(name, queue);
      return action.apply(get(name));
    }
  }

  /**
   * Starts a call on a queue. If the queue has been deleted the call fails, and the next one opens
   * it again. A second try would let later sends overtake this one.
   */
  <T> CompletableFuture<T> start(String name, Function<MessageQueue, CompletableFuture<T>> call) {
    MessageQueue queue = get(name);
    return call.apply(queue)
        .whenComplete(
            (result, failure) -> {
              Throwable cause =
                  failure instanceof CompletionException ? failure.getCause() : failure;
              if (cause instanceof QueueNotFoundException) {
                open.remove(name, queue);
              }
            });
  }

  private MessageQueue open(String name) {
    QueueOptions options = declared.get(name);
    if (options == null) {
      return node.queue(name);
    }
    MessageQueue queue =
        ConfigurationException.blaming("okuri.queues." + name, () -> create(name, options));
    onDeclared.accept(queue);
    return queue;
  }

  private MessageQueue create(String name, QueueOptions options) {
    try {
      return node.openOrCreate(name, options);
    } catch (SettingsConflictException differs) {
      MessageQueue queue = node.queue(name);
      queue.admin().configure(options);
      LOG.info("Changed a queue's settings to the application's: {}", differs.getMessage());
      return queue;
    }
  }
}
