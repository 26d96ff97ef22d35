package io.okuri.simulation.world;

import static java.time.Duration.ofMinutes;

import io.okuri.Message;
import io.okuri.QueueSettings;
import io.okuri.engine.port.Futures;
import io.okuri.engine.receive.ClaimedMessage;
import io.okuri.engine.virtual.StuckException;
import io.okuri.simulation.check.Event;
import io.okuri.simulation.check.Verdict;
import java.time.Duration;
import java.util.List;
import java.util.stream.IntStream;

/** One tenant or FIFO group floods a queue, and then others send one message each. */
final class TenantFlood {
  private static final int MESSAGES = 150;

  /** For each shard: the largest backlog that shares a log, or two streaks of a better priority. */
  private static final int MAY_PASS = 40;

  private final SimulatedWorld world;
  private final BlockingCalls calls;

  TenantFlood(SimulatedWorld world, BlockingCalls calls) {
    this.world = world;
    this.calls = calls;
  }

  /** Takes an empty queue, and says whether it may have left messages in it. */
  boolean run() {
    calls.closeAll();
    SimulatedClient client = calls.newClient();
    SimulatedClient.Handle queue = calls.await(client.open(Scenario.WORK));
    QueueSettings settings = calls.await(client.settings(queue));
    boolean fifo = settings.fifo();
    if (settings.format() == 1
        || !settings.delay().isZero()
        || (fifo && world.scenario.limits().backlog() > MAY_PASS)) {
      return false;
    }
    int priority = world.random.oneOf(1, 3, 5);
    send(
        client,
        queue,
        IntStream.range(0, MESSAGES)
            .mapToObj(i -> message("f" + i, fifo, "flood", priority))
            .toList());
    world.recorder.add(at -> new Event.Flooded(at, MAY_PASS * settings.shards()));
    List<Message> others =
        List.of(
            message("quiet", fifo, "quiet", priority),
            message("other", fifo, "other", priority == 1 ? 5 : 1));
    send(client, queue, others);
    for (int left = others.size(); left > 0; ) {
      List<ClaimedMessage> some =
          calls.await(client.receive(queue, 3, Duration.ZERO, ofMinutes(1)));
      if (some.isEmpty()) {
        throw new StuckException("a flooded queue gave nothing");
      }
      calls.await(client.settle(queue, some, Verdict.ACK, Duration.ZERO));
      left -= (int) some.stream().filter(message -> !message.text().startsWith("f")).count();
    }
    world.coverage.saw(RarePath.FLOOD_PASSED);
    return true;
  }

  private void send(SimulatedClient client, SimulatedClient.Handle queue, List<Message> messages) {
    calls.await(Futures.each(messages, message -> client.send(queue, message, Duration.ZERO)));
  }

  private static Message message(String label, boolean fifo, String sender, int priority) {
    Message message = CallTranslator.labelled(label, 0);
    return fifo ? message.withGroup(sender) : message.withTenant(sender).withPriority(priority);
  }
}
