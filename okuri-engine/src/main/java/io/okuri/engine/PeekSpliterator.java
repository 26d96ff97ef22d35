package io.okuri.engine;

import io.okuri.QueuedMessage;
import io.okuri.engine.browse.MessageBrowser;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Spliterators;
import java.util.function.Consumer;
import java.util.function.LongConsumer;

/** Feeds a stream from each shard's browser in turn, reading only when the stream asks for more. */
final class PeekSpliterator extends Spliterators.AbstractSpliterator<QueuedMessage> {
  private final LoopBridge bridge;
  private final Deque<MessageBrowser> browsers;
  private final LongConsumer progress;
  private final Deque<QueuedMessage> read = new ArrayDeque<>();
  private long examined;

  PeekSpliterator(LoopBridge bridge, List<MessageBrowser> browsers, LongConsumer progress) {
    super(Long.MAX_VALUE, ORDERED | NONNULL);
    this.bridge = bridge;
    this.browsers = new ArrayDeque<>(browsers);
    this.progress = progress;
  }

  @Override
  public boolean tryAdvance(Consumer<? super QueuedMessage> action) {
    while (read.isEmpty() && !browsers.isEmpty()) {
      MessageBrowser browser = browsers.remove();
      bridge
          .read(browser::next)
          .ifPresent(
              slice -> {
                read.addAll(slice.messages());
                browsers.add(browser);
                examined += slice.examined();
                progress.accept(examined);
              });
    }
    if (read.isEmpty()) {
      return false;
    }
    action.accept(read.remove());
    return true;
  }
}
