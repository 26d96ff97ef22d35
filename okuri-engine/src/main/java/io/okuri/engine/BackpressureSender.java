package io.okuri.engine;

import static java.util.concurrent.CompletableFuture.failedFuture;

import io.okuri.Message;
import io.okuri.OkuriException;
import io.okuri.SendResult;
import io.okuri.engine.port.Futures;
import io.okuri.engine.queue.OpenQueue;
import io.okuri.engine.value.Formats;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;

/** Lets a queue's sends onto the loop as the send buffer has room for them. */
final class BackpressureSender {
  /** A long list goes in as parts of this fraction of the buffer, so that several overlap. */
  private static final int PARTS = 8;

  private final LoopBridge bridge;
  private final OpenQueue queue;
  private final SendMemoryLimiter buffer;
  private volatile boolean hasFormat2;

  BackpressureSender(LoopBridge bridge, OpenQueue queue) {
    this.bridge = bridge;
    this.queue = queue;
    this.buffer = bridge.sendLimiter();
    this.hasFormat2 = queue.formatWhenOpened() >= Formats.V2;
  }

  CompletableFuture<SendResult> send(Message message) {
    check(message);
    return admit(buffer.costOf(message), () -> queue.send(message));
  }

  /** As {@link #send}, on a future that the application may do anything with. */
  CompletableFuture<SendResult> sendForCaller(Message message) {
    check(message);
    int cost = buffer.costOf(message);
    try {
      buffer.acquire(cost, this::flush);
    } catch (OkuriException e) {
      return failedFuture(e);
    }
    return bridge.startForCaller(() -> queue.send(message), () -> buffer.release(cost));
  }

  CompletableFuture<List<SendResult>> sendAll(List<Message> all) {
    List<Message> messages = List.copyOf(all);
    messages.forEach(this::check);
    AtomicBoolean broken = new AtomicBoolean();
    List<CompletableFuture<List<SendResult>>> parts = new ArrayList<>();
    int next = 0;
    while (next < messages.size()
        && parts.stream().noneMatch(CompletableFuture::isCompletedExceptionally)) {
      int first = next;
      int cost = buffer.costOf(messages.get(next++));
      while (next < messages.size()
          && cost + buffer.costOf(messages.get(next)) <= buffer.capacity() / PARTS) {
        cost += buffer.costOf(messages.get(next++));
      }
      List<Message> part = messages.subList(first, next);
      parts.add(admit(cost, () -> sendPart(part, broken)));
    }
    flush();
    return together(parts).thenApply(lists -> lists.stream().flatMap(List::stream).toList());
  }

  /**
   * A queue that was opened in format 1 may have been upgraded since, so that is asked before a
   * refusal.
   */
  private void check(Message message) {
    queue.check(message);
    String newer =
        message.tenant().isPresent()
            ? "a tenant"
            : message.priority() != Message.DEFAULT_PRIORITY
                ? "a priority"
                : message.expireAfter().isPresent() ? "an expiry" : "";
    if (!hasFormat2 && !newer.isEmpty()) {
      bridge.read(() -> queue.admin().requireFormat2(newer).thenApply(able -> true));
      hasFormat2 = true;
    }
  }

  void flush() {
    bridge.post(queue::flush);
  }

  /** On the loop. A part that was on its way when an earlier one failed must not leave a gap. */
  private CompletableFuture<List<SendResult>> sendPart(List<Message> part, AtomicBoolean broken) {
    if (broken.get()) {
      return failedFuture(new OkuriException("not sent, since an earlier message failed"));
    }
    List<CompletableFuture<SendResult>> sends = part.stream().map(queue::send).toList();
    sends.forEach(send -> Futures.when(send, sent -> {}, failure -> broken.set(true)));
    return together(sends);
  }

  private <T> CompletableFuture<T> admit(int cost, Supplier<CompletableFuture<T>> sends) {
    try {
      buffer.acquire(cost, this::flush);
    } catch (OkuriException e) {
      return failedFuture(e);
    }
    CompletableFuture<T> sent = bridge.start(sends);
    return sent.whenComplete((result, failure) -> buffer.release(cost));
  }

  private static <T> CompletableFuture<List<T>> together(List<CompletableFuture<T>> sends) {
    return Futures.allOrUnknownOutcome(sends, "only some of the messages may be stored");
  }
}
