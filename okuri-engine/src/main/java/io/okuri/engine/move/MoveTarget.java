package io.okuri.engine.move;

import io.okuri.QueueName;
import io.okuri.QueueNotFoundException;
import io.okuri.engine.lane.MessageRecord;
import java.util.List;
import java.util.concurrent.CompletableFuture;

/** A queue, as a move sees it. */
public interface MoveTarget {
  /** Finds targets by name. */
  interface Directory {
    /** Fails with {@link QueueNotFoundException} if there is no such queue. */
    CompletableFuture<MoveTarget> find(QueueName name);

    /** Writes nothing. */
    CompletableFuture<Boolean> exists(QueueName name);

    /** Creates it, with no limit on attempts and in its source's format, if need be. */
    CompletableFuture<MoveTarget> findDeadLetterQueue(QueueName name, int format);
  }

  boolean isFifo();

  /** Stores messages in order, each once however often it is offered. */
  CompletableFuture<Void> accept(List<MessageRecord> records);
}
