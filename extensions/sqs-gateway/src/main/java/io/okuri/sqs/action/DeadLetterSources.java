package io.okuri.sqs.action;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.okuri.QueueName;
import io.okuri.sqs.mapping.RedrivePolicy;
import io.okuri.sqs.state.QueueCache;
import io.okuri.sqs.util.Futures;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;

/**
 * Finds a dead-letter queue's sources. Nothing records them, so this reads every queue's settings.
 */
final class DeadLetterSources {
  private static final int READERS = 4;

  private DeadLetterSources() {}

  /** In order of name. */
  static CompletableFuture<List<QueueName>> of(QueueName target, QueueCache queues) {
    return queues
        .blocking(queues.node()::queues)
        .thenCompose(names -> among(names, target, queues));
  }

  /** Each read waits for an earlier one, so that other requests do not queue behind them all. */
  private static CompletableFuture<List<QueueName>> among(
      List<QueueName> names, QueueName target, QueueCache queues) {
    List<CompletableFuture<Boolean>> reads = new ArrayList<>();
    for (QueueName name : names) {
      CompletableFuture<?> turn =
          reads.size() < READERS ? completedFuture(true) : reads.get(reads.size() - READERS);
      reads.add(turn.thenCompose(over -> queues.blocking(() -> feeds(name, target, queues))));
    }
    return Futures.allOver(reads)
        .thenApply(
            over ->
                IntStream.range(0, names.size())
                    .filter(i -> reads.get(i).join())
                    .mapToObj(names::get)
                    .sorted()
                    .toList());
  }

  private static boolean feeds(QueueName source, QueueName target, QueueCache queues) {
    return queues
        .readSettings(source)
        .flatMap(RedrivePolicy::of)
        .filter(policy -> policy.target().equals(target))
        .isPresent();
  }
}
