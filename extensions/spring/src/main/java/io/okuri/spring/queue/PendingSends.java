package io.okuri.spring.queue;

import io.okuri.Message;
import io.okuri.SendResult;
import java.util.UUID;

/** Where a send waits for its transaction to commit, and then for a relay. */
public interface PendingSends {
  /** Whether a send on this thread belongs here, and not straight in its queue. */
  boolean isInTransaction();

  SendResult add(String queue, Message message);

  boolean contains(String queue, UUID id);

  /** Sends what has been committed, and counts it. */
  long drain();
}
