package io.okuri.benchmarks.load;

import java.time.Duration;
import java.util.List;

/**
 * What a {@link Trial} measured, from the end of its warm-up to its last ack, or to its last send
 * if it had no consumers. Nothing was lost, or there would be no outcome.
 *
 * @param sent the messages that were due in that time
 * @param handled the messages that reached a handler in that time
 * @param repeats deliveries beyond a message's first, in the whole trial
 * @param elapsed that time
 * @param send from when a message was due until it was durable
 * @param delivery from when a message was due until its handler began
 * @param byNode each node's requests, producers first
 */
public record Outcome(
    long sent,
    long handled,
    long repeats,
    Duration elapsed,
    Latency send,
    Latency delivery,
    List<Requests> byNode) {
  /** The requests of all nodes. */
  public Requests requests() {
    return byNode.stream().reduce(Requests.NONE, Requests::plus);
  }

  /** Messages handled and acked, a second. */
  public double throughput() {
    return handled * 1e9 / elapsed.toNanos();
  }

  /** The cost of the requests for a million messages. */
  public double dollarsAMillion(Prices prices) {
    return prices.of(requests()) * 1e6 / sent;
  }
}
