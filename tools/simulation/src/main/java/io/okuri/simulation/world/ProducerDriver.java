package io.okuri.simulation.world;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;

import io.okuri.Message;
import io.okuri.QueueName;
import io.okuri.SendResult;
import io.okuri.engine.port.Futures;
import io.okuri.engine.value.JobIds;
import io.okuri.engine.virtual.VirtualClock;
import java.time.Duration;
import java.time.Instant;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;

/** Sends bursts of messages, without waiting for the answers. */
final class ProducerDriver extends ClientDriver {
  private static final int LONGEST_BURST = 14;

  /** Between all the producers. */
  private static final int BURSTS_A_RUN = 156;

  ProducerDriver(SimulatedWorld world, SimulatedClient client) {
    super(world, client);
  }

  @Override
  QueueName queue() {
    return Scenario.WORK;
  }

  @Override
  Duration rest() {
    return random.upTo(
        scenario.length().multipliedBy(2L * scenario.nodes()).dividedBy(BURSTS_A_RUN));
  }

  @Override
  CompletableFuture<?> act(SimulatedClient.Handle queue) {
    for (int left = random.between(1, LONGEST_BURST); left > 0; left--) {
      Futures.whenDone(send(queue), () -> {});
    }
    if (random.chance(0.3)) {
      queue.queue().flush();
    }
    return Futures.done();
  }

  private CompletableFuture<SendResult> send(SimulatedClient.Handle queue) {
    Message message =
        CallTranslator.labelled(
            "m" + world.nextSerial(),
            random.chance(0.9) ? random.between(0, 30) : random.between(100, 900));
    if (random.chance(0.1)) {
      message = message.withAttribute("colour", "c" + random.between(0, 99));
    }
    if (scenario.has(Feature.TENANTS) && random.chance(0.9)) {
      message =
          message.withTenant("t" + (random.chance(0.5) ? 0 : random.between(0, scenario.groups())));
    }
    if (scenario.has(Feature.PRIORITIES)) {
      message = message.withPriority(random.oneOf(1, 1, 2, 3, 3, 3, 5));
    }
    if (scenario.has(Feature.EXPIRY) && random.chance(0.4)) {
      message = message.withExpireAfter(ofMillis(random.oneOf(50, 500, 3000, 20_000)));
    }
    if (scenario.has(Feature.KEEP) && random.chance(0.1)) {
      // An id of the caller's own tells neither the right time nor the shard.
      Instant made = Instant.EPOCH.plusSeconds(random.between(0, Integer.MAX_VALUE - 1));
      UUID unique = new UUID(0, world.nextSerial());
      message = message.withId(JobIds.of(made, random.between(0, 63), unique));
    }
    int key = random.between(0, scenario.keys());
    if (scenario.has(Feature.DEDUP) && random.chance(0.5)) {
      message = message.withDedupKey("k" + key);
    }
    if (scenario.has(Feature.FIFO)) {
      // A key always has one group, so it does not matter whether keys are scoped by group.
      message = message.withGroup("g" + key % scenario.groups());
    } else if (scenario.has(Feature.DELAYS) && random.chance(0.4)) {
      Duration delay = ofMillis(random.between(ofMillis(100), ofSeconds(60)).toMillis());
      return random.chance(0.7)
          ? client.send(queue, message.withDelay(delay), delay)
          : client.send(
              queue,
              message.withRunAt(VirtualClock.START.plusNanos(world.eventQueue.now()).plus(delay)),
              delay);
    }
    return client.send(queue, message, scenario.delay());
  }
}
