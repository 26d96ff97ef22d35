package io.okuri.simulation.check;

/**
 * What can be told about which copy of a message a delivery was of.
 *
 * <p>A move makes a new copy and retires the old, so a message normally has one at a time. But a
 * move that is resumed repeats itself if the target has forgotten it: because a wild clock ended
 * its dedup window, or because the target was deleted and created again.
 */
final class MessageCopies {
  private final History history;
  private final boolean movesAreExact;
  private final long firstRedrive;

  MessageCopies(History history) {
    this.history = history;
    this.movesAreExact =
        history.guarantees().skew().isPresent() && history.admin(Request.Admin.DELETE).isEmpty();
    this.firstRedrive =
        history.admin(Request.Admin.REDRIVE).stream()
            .mapToLong(Call::begin)
            .min()
            .orElse(Call.NEVER);
  }

  boolean mayBeRedriven(Delivery delivery) {
    return firstRedrive < delivery.seenAt();
  }

  /** Whether it is surely of the copy that was sent. */
  boolean isOriginal(Delivery delivery) {
    return !mayBeRedriven(delivery)
        && delivery.place().equals(history.historyOf(delivery).call().place());
  }

  /** Whether its message had no other copy then. */
  boolean isSole(Delivery delivery) {
    return movesAreExact || isOriginal(delivery);
  }

  /** Whether two deliveries of one message are surely of one copy. */
  boolean areSame(Delivery one, Delivery other) {
    if (!one.place().equals(other.place())) {
      return false;
    }
    return one.message().sequence() != null
        ? one.sequence() == other.sequence()
        : isSole(one) && isSole(other) && !mayBeRedriven(one) && !mayBeRedriven(other);
  }

  /** Whether the later of two deliveries of one message must have ended the earlier one's claim. */
  boolean areRivals(Delivery one, Delivery other) {
    return !one.equals(other) && ((isSole(one) && isSole(other)) || areSame(one, other));
  }

  /** Whether one of two rivals was surely claimed first. A copy's attempts never go down. */
  boolean precedes(Delivery one, Delivery other) {
    return one.seenAt() < other.validAfter()
        || (areSame(one, other) && one.message().attempt() < other.message().attempt());
  }
}
