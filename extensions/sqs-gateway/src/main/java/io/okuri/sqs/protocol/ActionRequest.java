package io.okuri.sqs.protocol;

import io.okuri.QueueName;
import java.util.Optional;

/**
 * A request that has been admitted and parsed.
 *
 * @param trace the value of its header {@code X-Amzn-Trace-Id}
 */
public record ActionRequest(
    Protocol protocol,
    Fields input,
    QueueAddresses addresses,
    Optional<String> trace,
    Client client) {
  /**
   * The client's connection. A receive uses it to avoid claiming messages for a client that has
   * left.
   */
  public interface Client {
    /** Runs {@code gone} if the client hangs up before the reply. */
    void watch(Runnable gone);

    /** Checks now whether the client has disconnected. */
    boolean hasGone();

    /** Takes room for this many more bytes of messages or names, if the gateway has any. */
    boolean reserve(long bytes);

    /** Runs {@code undo} if the reply cannot be written. */
    void ifUndelivered(Runnable undo);
  }

  public QueueName queue() {
    return QueueAddresses.inUrl(input.text("QueueUrl"));
  }
}
