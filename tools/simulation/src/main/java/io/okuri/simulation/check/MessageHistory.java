package io.okuri.simulation.check;

import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.Stream;

/** A send, and every delivery of its message in any queue. */
record MessageHistory(Call call, Request.Send send, List<Delivery> deliveries) {
  String label() {
    return send.label();
  }

  /** The reply, if it says that this very message was stored. */
  Optional<Reply.Sent> accepted() {
    return call.reply() instanceof Reply.Sent sent && !sent.repeat()
        ? Optional.of(sent)
        : Optional.empty();
  }

  boolean isStored() {
    return accepted().isPresent() || !deliveries.isEmpty();
  }

  /** If it was stored at all, that was before this time. */
  long storedBy() {
    return deliveries.stream().mapToLong(Delivery::seenAt).reduce(call.end(), Math::min);
  }

  Optional<UUID> id() {
    return accepted()
        .map(Reply.Sent::id)
        .or(() -> deliveries.stream().map(delivery -> delivery.message().id()).findFirst());
  }

  Stream<Call> calls() {
    return Stream.concat(
        Stream.of(call),
        deliveries.stream()
            .flatMap(
                d ->
                    Stream.concat(
                        Stream.of(d.call()), d.settlements().stream().map(s -> s.call()))));
  }
}
