package io.okuri.benchmarks;

import io.okuri.Message;
import io.okuri.MessageQueue;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Sends many messages as fast as a node's send buffer allows. */
final class BulkSender {
  private static final int BATCH = 1_000;

  private BulkSender() {}

  /** Returns when all are durable. */
  static void send(MessageQueue queue, int count, Supplier<Message> messages) {
    Queue<CompletableFuture<?>> pending = new ArrayDeque<>();
    for (int left = count; left > 0; left -= BATCH) {
      pending.add(
          queue.sendAllAsync(Stream.generate(messages).limit(Math.min(left, BATCH)).toList()));
      while (!pending.isEmpty() && pending.element().isDone()) {
        pending.remove().join();
      }
    }
    pending.forEach(CompletableFuture::join);
  }
}
