package io.okuri.cli.receive;

import io.okuri.Delivery;
import io.okuri.Receipt;
import io.okuri.ReceiveOptions;
import java.util.List;

/** How {@code receive} claims batches, and what becomes of them once they are printed. */
interface ClaimStrategy extends AutoCloseable {
  /** Claims up to {@code max} messages. None means the end. */
  List<Delivery> next(int max);

  /** Hears that a batch has been written and flushed. */
  default void printed(List<Delivery> batch) {}

  @Override
  default void close() {}

  /** The same terms, for another number of messages. */
  static ReceiveOptions upTo(int max, ReceiveOptions terms) {
    ReceiveOptions options = ReceiveOptions.upTo(max).withWait(terms.waitTime());
    return terms.visibility().map(options::withVisibility).orElse(options);
  }

  static List<Receipt> receipts(List<Delivery> batch) {
    return batch.stream().map(Delivery::receipt).toList();
  }
}
