package io.okuri.simulation.world;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;

import io.okuri.Damage;
import io.okuri.MessageFilter;
import io.okuri.MessageState;
import io.okuri.QueueName;
import io.okuri.QueueOptions;
import io.okuri.RedriveOptions;
import io.okuri.engine.queue.AdminOperations;
import io.okuri.engine.receive.ClaimedMessage;
import io.okuri.simulation.check.Request;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.stream.Stream;

/** Does, now and then, one of the things that the scenario lets an operator do. */
final class AdminDriver extends ClientDriver {
  private final List<Function<SimulatedClient.Handle, CompletableFuture<?>>> actions =
      new ArrayList<>();

  AdminDriver(SimulatedWorld world, SimulatedClient client) {
    super(world, client);
    actions.add(this::look);
    allow(Feature.GC, 2, queue -> client.operate(queue, Request.Admin.OTHER, AdminOperations::gc));
    allow(Feature.REDRIVE, 3, this::redrive);
    allow(
        Feature.PURGE,
        1,
        queue ->
            scenario.has(Feature.SQS_RULES)
                ? client.operate(
                    queue, Request.Admin.PURGE_WITH_KEYS, AdminOperations::purgeWithDedupKeys)
                : client.operate(queue, Request.Admin.PURGE, AdminOperations::purge));
    allow(
        Feature.DELETE,
        1,
        queue -> client.operate(queue, Request.Admin.DELETE, AdminOperations::delete));
    allow(
        Feature.PAUSE,
        1,
        queue -> client.operate(queue, Request.Admin.PAUSE, o -> o.setPaused(true)));
    allow(
        Feature.PAUSE,
        3,
        queue -> client.operate(queue, Request.Admin.RESUME, o -> o.setPaused(false)));
    allow(Feature.CONFIGURE, 2, this::configure);
    allow(
        Feature.KEEP_LATER,
        2,
        queue ->
            client.operate(
                queue,
                Request.Admin.OTHER,
                admin -> admin.configure(QueueOptions.none().withKeep(scenario.keep()))));
    allow(Feature.HOLD_BACK, 2, queue -> client.holdBack(queue, ofMillis(random.oneOf(500, 3000))));
  }

  @Override
  QueueName queue() {
    return random.chance(0.7) ? Scenario.WORK : Scenario.DEAD;
  }

  @Override
  Duration rest() {
    return random.upTo(ofSeconds(2L * scenario.nodes()));
  }

  @Override
  CompletableFuture<?> act(SimulatedClient.Handle queue) {
    return random.oneOf(actions).apply(queue);
  }

  private void allow(
      Feature feature, int weight, Function<SimulatedClient.Handle, CompletableFuture<?>> action) {
    actions.addAll(Collections.nCopies(scenario.has(feature) ? weight : 0, action));
  }

  private CompletableFuture<?> look(SimulatedClient.Handle queue) {
    return switch (random.between(1, 4)) {
      case 1 -> client.stats(queue);
      case 2 -> client.operate(queue, Request.Admin.OTHER, AdminOperations::status);
      case 3 ->
          client
              .operate(queue, Request.Admin.OTHER, AdminOperations::repair)
              .thenAccept(this::requireNone);
      default ->
          client.operate(
              queue,
              Request.Admin.OTHER,
              o ->
                  o.page(
                      MessageFilter.all().withStates(random.oneOf(List.of(MessageState.values()))),
                      20,
                      Optional.empty()));
    };
  }

  private void requireNone(List<Damage> damage) {
    damage.forEach(found -> world.recorder.alarm("a repair of a sound bucket found " + found));
  }

  private CompletableFuture<?> redrive(SimulatedClient.Handle queue) {
    RedriveOptions options = redriveOptions(queue.queue().name());
    return client
        .operate(queue, Request.Admin.REDRIVE, admin -> admin.redrive(options))
        .thenAccept(moved -> world.coverage.sawIf(moved > 0, RarePath.REDRIVEN));
  }

  private RedriveOptions redriveOptions(QueueName from) {
    if (random.chance(0.6)) {
      return from.equals(Scenario.DEAD)
          ? RedriveOptions.toSource()
          : RedriveOptions.fromDeadLetterQueue();
    }
    return from.equals(Scenario.DEAD)
        ? RedriveOptions.to(Scenario.WORK.value()).withRate(random.oneOf(10, 1000))
        : RedriveOptions.to(Scenario.DEAD.value())
            .withIds(
                Stream.concat(
                        world.savedReceipts.stream().map(ClaimedMessage::id),
                        random.someOf(world.knownJobs, 0.2).stream()
                            .map(SimulatedWorld.KnownJob::id))
                    .toList());
  }

  private CompletableFuture<?> configure(SimulatedClient.Handle queue) {
    QueueOptions tag = QueueOptions.none().withTag("change", "c" + world.nextSerial());
    QueueOptions change =
        queue.queue().name().equals(Scenario.DEAD)
            ? tag
            : scenario
                .limited(tag, scenario.limit() - random.between(0, 1))
                .withMaxAttempts(scenario.attempts() + random.between(0, 2))
                .withDelay(scenario.delay().plusSeconds(random.oneOf(0, 0, 4)));
    return client.operate(queue, Request.Admin.OTHER, admin -> admin.configure(change));
  }
}
