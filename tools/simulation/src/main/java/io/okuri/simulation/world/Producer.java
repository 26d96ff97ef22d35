package io.okuri.simulation.world;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;

import io.okuri.Message;
import io.okuri.QueueName;
import io.okuri.SendResult;
import io.okuri.engine.port.Futures;
import io.okuri.engine.virtual.VirtualClock;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;

/** Sends bursts of messages, without waiting for the answers. */
final class Producer extends Role {
  private static final int LONGEST_BURST = 14;

  /** Between all the producers. */
  private static final int BURSTS_A_RUN = 134;

  Producer(World world, Client client) {
    super(world, client);
  }

  @Override
  QueueName queue() {
    return Scenario.WORK;
  }

  @Override
  Duration rest() {
    return dice.upTo(scenario.length().multipliedBy(2L * scenario.nodes()).dividedBy(BURSTS_A_RUN));
  }

  @Override
  CompletableFuture<?> act(Client.Handle queue) {
    for (int left = dice.between(1, LONGEST_BURST); left > 0; left--) {
      Futures.whenOver(send(queue), () -> {});
    }
    if (dice.chance(0.3)) {
      queue.queue().flush();
    }
    return Futures.done();
  }

  private CompletableFuture<SendResult> send(Client.Handle queue) {
    Message message =
        Witness.labelled(
            "m" + world.nextSerial(),
            dice.chance(0.9) ? dice.between(0, 30) : dice.between(100, 900));
    if (dice.chance(0.1)) {
      message = message.withAttribute("colour", "c" + dice.between(0, 99));
    }
    int key = dice.between(0, scenario.keys());
    if (scenario.has(Feature.DEDUP) && dice.chance(0.5)) {
      message = message.withDedupKey("k" + key);
    }
    if (scenario.has(Feature.FIFO)) {
      // A key always has one group, so it does not matter whether keys are scoped by group.
      message = message.withGroup("g" + key % scenario.groups());
    } else if (scenario.has(Feature.DELAYS) && dice.chance(0.4)) {
      Duration delay = ofMillis(dice.between(ofMillis(100), ofSeconds(60)).toMillis());
      return dice.chance(0.7)
          ? client.send(queue, message.withDelay(delay), delay)
          : client.send(
              queue,
              message.withRunAt(VirtualClock.START.plusNanos(world.timeline.now()).plus(delay)),
              delay);
    }
    return client.send(queue, message, scenario.delay());
  }
}
