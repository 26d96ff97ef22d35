package io.okuri.simulation.soak;

import io.okuri.Handler;
import io.okuri.Job;
import io.okuri.Message;
import io.okuri.QueuedMessage;
import io.okuri.simulation.soak.EventCounts.Event;
import java.io.IOException;
import java.util.concurrent.ThreadLocalRandom;

/** Handles most jobs at once. Some are slow, some fail once, and some fail on every attempt. */
record FaultyHandler(SendLedger ledger, EventCounts counts) implements Handler<Job> {
  private static final class RecursiveException extends RuntimeException {
    @Override
    @SuppressWarnings("InfiniteRecursion") // As when two objects name each other in toString.
    public String getMessage() {
      return "caused by " + getMessage();
    }
  }

  @Override
  public void handle(Job job) throws InterruptedException, IOException {
    // A prime, so that each kind of fault meets every queue and size.
    long kind = SerialTag.of(job) % 97;
    if (kind == 1) {
      counts.add(Event.MESSAGE_OVERFLOWED);
      throw new RecursiveException();
    }
    if (kind == 2 || (kind < 8 && job.attempt() == 1)) {
      counts.add(Event.HANDLER_THREW);
      throw new IOException("the handler's own failure");
    }
    if (kind < 10) {
      counts.add(Event.SLOW_HANDLER);
      Thread.sleep(ThreadLocalRandom.current().nextInt(4_000));
    }
    consume(job);
  }

  /** What every consumer does with a message, if it does not fail. */
  void consume(QueuedMessage message) {
    int length = message.body().length;
    if (length == 0) {
      counts.add(Event.EMPTY_BODY);
    } else if (length == Message.MAX_BODY_BYTES) {
      counts.add(Event.LARGEST_BODY);
    }
    if (message.deadLetter().isPresent()) {
      counts.add(Event.DEAD_LETTER);
    }
    ledger.consumed(SerialTag.of(message));
  }
}
