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
final class ReceiverDriver extends ClientDriver {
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

  ReceiverDriver(SimulatedWorld world, SimulatedClient client, QueueName queue) {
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
    return random.upTo(ofMillis((long) longest * scenario.nodes()));
  }

  @Override
  CompletableFuture<?> act(SimulatedClient.Handle from) {
    if (queue.equals(Scenario.WORK) && !world.savedReceipts.isEmpty() && random.chance(0.3)) {
      settleLater(
          from,
          Stream.generate(() -> random.oneOf(world.savedReceipts))
              .limit(random.between(1, 3))
              .toList());
    }
    return client
        .receive(
            from,
            random.oneOf(1, 3, 10, 10, 40),
            ofMillis(random.oneOf(0, 0, 300, 2000)),
            someTime())
        .thenAccept(messages -> deal(from, messages));
  }

  private void deal(SimulatedClient.Handle from, List<ClaimedMessage> messages) {
    int first = 0;
    while (first < messages.size()) {
      int end = random.between(first + 1, messages.size());
      if (random.chance(0.93)) {
        settleLater(from, messages.subList(first, end));
      }
      first = end;
    }
    if (queue.equals(Scenario.WORK)) {
      world.savedReceipts.addAll(random.someOf(messages, 0.2));
      world.savedReceipts.subList(0, Math.max(0, world.savedReceipts.size() - 30)).clear();
    }
  }

  private void settleLater(SimulatedClient.Handle from, List<ClaimedMessage> messages) {
    client
        .process()
        .after(
            random.between(ofMillis(1), ofMillis(random.oneOf(200, 200, 6000))),
            () -> settle(from, messages));
  }

  private void settle(SimulatedClient.Handle from, List<ClaimedMessage> messages) {
    if (isActive()) {
      Verdict verdict = random.oneOf(VERDICTS);
      Futures.whenDone(
          client.settle(
              from, messages, verdict, verdict == Verdict.ACK ? Duration.ZERO : someTime()),
          () -> {
            if (verdict == Verdict.EXTEND || random.chance(0.05)) {
              settleLater(from, messages);
            }
          });
    }
  }

  private Duration someTime() {
    return ofMillis(random.oneOf(0, 200, 1000, 1000, 3000, 3000, 10_000, 40_000));
  }
}
