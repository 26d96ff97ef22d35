package io.okuri.simulation.world;

import static java.time.Duration.ofMillis;

import io.okuri.QueueName;
import io.okuri.engine.port.Futures;
import io.okuri.engine.receive.ClaimedMessage;
import io.okuri.simulation.check.Verdict;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;

/** Receives by hand, and then acks, nacks, extends or forgets: promptly, late, or twice. */
final class Receiver extends Role {
  private static final List<Verdict> VERDICTS =
      List.of(
          Verdict.ACK,
          Verdict.ACK,
          Verdict.ACK,
          Verdict.ACK,
          Verdict.NACK,
          Verdict.NACK,
          Verdict.EXTEND);

  private final QueueName queue;

  Receiver(World world, Client client, QueueName queue) {
    super(world, client);
    this.queue = queue;
  }

  @Override
  QueueName queue() {
    return queue;
  }

  @Override
  Duration rest() {
    int longest = queue.equals(Scenario.WORK) ? 200 : 1200;
    return dice.upTo(ofMillis((long) longest * scenario.nodes()));
  }

  @Override
  CompletableFuture<?> act(Client.Handle from) {
    if (queue.equals(Scenario.WORK) && !world.leftovers.isEmpty() && dice.chance(0.3)) {
      settleLater(
          from,
          Stream.generate(() -> dice.oneOf(world.leftovers)).limit(dice.between(1, 3)).toList());
    }
    return client
        .receive(
            from, dice.oneOf(1, 3, 10, 10, 40), ofMillis(dice.oneOf(0, 0, 300, 2000)), someTime())
        .thenAccept(messages -> deal(from, messages));
  }

  private void deal(Client.Handle from, List<ClaimedMessage> messages) {
    int first = 0;
    while (first < messages.size()) {
      int end = dice.between(first + 1, messages.size());
      if (dice.chance(0.93)) {
        settleLater(from, messages.subList(first, end));
      }
      first = end;
    }
    if (queue.equals(Scenario.WORK)) {
      world.leftovers.addAll(dice.someOf(messages, 0.2));
      world.leftovers.subList(0, Math.max(0, world.leftovers.size() - 30)).clear();
    }
  }

  private void settleLater(Client.Handle from, List<ClaimedMessage> messages) {
    client
        .host()
        .after(
            dice.between(ofMillis(1), ofMillis(dice.oneOf(200, 200, 6000))),
            () -> settle(from, messages));
  }

  private void settle(Client.Handle from, List<ClaimedMessage> messages) {
    if (isActive()) {
      Verdict verdict = dice.oneOf(VERDICTS);
      Futures.whenOver(
          client.settle(
              from, messages, verdict, verdict == Verdict.ACK ? Duration.ZERO : someTime()),
          () -> {
            if (verdict == Verdict.EXTEND || dice.chance(0.05)) {
              settleLater(from, messages);
            }
          });
    }
  }

  private Duration someTime() {
    return ofMillis(dice.oneOf(0, 200, 1000, 1000, 3000, 3000, 10_000, 40_000));
  }
}
