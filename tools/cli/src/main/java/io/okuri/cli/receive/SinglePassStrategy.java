package io.okuri.cli.receive;

import io.okuri.Delivery;
import io.okuri.MessageQueue;
import io.okuri.Receipt;
import io.okuri.ReceiveOptions;
import io.okuri.cli.console.CallerEnvironment;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;

/**
 * Goes through a queue once, without acking. Messages come back when their visibility runs out, so
 * the queue may never look empty, and each lap would spend an attempt. Two things make the pass
 * end:
 *
 * <ul>
 *   <li>A pass that does not wait holds its messages for at least {@link #HOLD}, and gives them the
 *       shorter visibility that was asked for at the end. So it reaches the back of the queue.
 *   <li>Any pass stops when a message comes round again, and gives that one back untried.
 * </ul>
 */
final class SinglePassStrategy implements ClaimStrategy {
  private static final Duration HOLD = Duration.ofSeconds(30);

  /** Bounds memory. Later messages are held for the full time, and may be printed twice. */
  private static final int MAX_REMEMBERED = 250_000;

  private final MessageQueue queue;
  private final CallerEnvironment caller;
  private final Duration visibility;
  private final boolean holding;
  private final ReceiveOptions terms;
  private final Set<UUID> seen = new HashSet<>();
  private final List<List<Receipt>> held = new ArrayList<>();
  private boolean cameRound;

  SinglePassStrategy(MessageQueue queue, ReceiveOptions asked, CallerEnvironment caller) {
    this.queue = queue;
    this.caller = caller;
    this.visibility = asked.visibility().orElseGet(() -> queue.admin().settings().visibility());
    this.holding = asked.waitTime().isZero() && visibility.compareTo(HOLD) < 0;
    this.terms = holding ? asked.withVisibility(HOLD) : asked;
  }

  @Override
  public List<Delivery> next(int max) {
    if (cameRound) {
      return List.of();
    }
    List<Delivery> batch = queue.receive(ClaimStrategy.upTo(max, terms));
    boolean hasRoom = seen.size() < MAX_REMEMBERED;
    if (holding && hasRoom && !batch.isEmpty()) {
      held.add(ClaimStrategy.receipts(batch));
    }
    List<Delivery> fresh = new ArrayList<>();
    List<Delivery> unwanted = new ArrayList<>();
    Set<Optional<String>> unwantedGroups = new HashSet<>();
    // Once it is full, one message of each batch is enough to notice that the pass is going round.
    boolean sampled = false;
    for (Delivery delivery : batch) {
      if (seen.contains(delivery.id()) || unwantedGroups.contains(delivery.group())) {
        unwanted.add(delivery);
        if (delivery.sequence().isPresent()) {
          unwantedGroups.add(delivery.group()); // The rest of a FIFO group must not overtake it.
        }
        continue;
      }
      fresh.add(delivery);
      if (hasRoom || (!sampled && delivery.attempt() > 1)) {
        seen.add(delivery.id());
        sampled = true;
      }
    }
    if (!unwanted.isEmpty()) {
      cameRound = true;
      queue.releaseAll(ClaimStrategy.receipts(unwanted));
    }
    return fresh;
  }

  /** How many ids it keeps in memory. */
  int remembered() {
    return seen.size();
  }

  @Override
  public void close() {
    held.forEach(receipts -> queue.extendAll(receipts, visibility));
    if (cameRound) {
      caller.tell(
          "stopped, since printed messages came round again and their receipts are now stale."
              + " Use --ack, a longer --visibility, or 'okuri peek'");
    }
  }
}
