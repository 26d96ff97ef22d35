package io.okuri.engine;

import io.okuri.QueuedMessage;
import io.okuri.engine.browse.MessageBrowser;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Spliterators;
import java.util.function.Consumer;

/** Feeds a stream from each shard's browser in turn, reading only when the stream asks for more. */
final class PeekSpliterator extends Spliterators.AbstractSpliterator<QueuedMessage> {
  private final LoopBridge bridge;
  private final Deque<MessageBrowser> browsers;
  private final Deque<QueuedMessage> read = new ArrayDeque<>();

  PeekSpliterator(LoopBridge bridge, List<MessageBrowser> browsers) {
    super(Long.MAX_VALUE, ORDERED | NONNULL);
    this.bridge = bridge;
    this.browsers = new ArrayDeque<>(browsers);
  }

  @Override
  public boolean tryAdvance(Consumer<? super QueuedMessage> action) {
    while (read.isEmpty() && !browsers.isEmpty()) {
      MessageBrowser browser = browsers.remove();
      bridge
          .read(browser::next)
          .ifPresent(
              messages -> {
                read.addAll(messages);
                browsers.add(browser);
              });
    }
    if (read.isEmpty()) {
      return false;
    }
    action.accept(read.remove());
    return true;
  }
}
