package io.okuri.engine.golden;

import static io.okuri.engine.world.TestQueue.large;
import static java.time.Duration.ofDays;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;

import io.okuri.Message;
import io.okuri.QueueOptions;
import io.okuri.engine.model.Lane;
import io.okuri.engine.model.QueueDefinition;
import io.okuri.engine.model.SizeLimits;
import io.okuri.engine.port.Futures;
import io.okuri.engine.port.StorePort;
import io.okuri.engine.queue.AdminOperations;
import io.okuri.engine.receive.ClaimedMessage;
import io.okuri.engine.transition.Settle;
import io.okuri.engine.virtual.RequestFault;
import io.okuri.engine.world.TestNode;
import io.okuri.engine.world.TestQueue;
import io.okuri.engine.world.TestWorker.Act;
import io.okuri.engine.world.Wire;
import io.okuri.engine.world.World;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.stream.IntStream;

/**
 * Makes a bucket with every kind of object and state in it, and a list of its messages. Run it once
 * for each new version of the format, with a new directory. Never run it over an old one.
 */
final class GoldenBucket {
  private static final Predicate<StorePort.Request<?>> TO_DEAD_LETTERS =
      Wire.is(StorePort.Verb.PUT, "manifests/jobs-dlq/");

  private final World world = new World(new SizeLimits(1024, 32, 4, 512, 2, 2, 5120, 4));

  /** By body, the queue that a message must turn up in, and its id. */
  private final Map<String, String> expected = new TreeMap<>();

  private String receipt;

  private final int format;

  GoldenBucket(int format) {
    this.format = format;
  }

  /** Takes the version of the format, and the directory. */
  public static void main(String[] arguments) throws IOException {
    GoldenBucket golden = new GoldenBucket(Integer.parseInt(arguments[0]));
    golden.fill();
    golden.write(Path.of(arguments[1]));
  }

  World fill() {
    standardQueue();
    runsInTheMiddleOfAMerge();
    fifoQueueInTheMiddleOfAPause();
    rewrittenSegments();
    ringAndTombstone();
    return world;
  }

  private TestQueue create(TestNode node, String name) {
    return create(node, name, QueueOptions.none());
  }

  private TestQueue create(TestNode node, String name, QueueOptions options) {
    return node.create(name, options.withFormat(format));
  }

  private void standardQueue() {
    QueueOptions options = QueueOptions.none().withMaxAttempts(3).withTag("team", "billing");
    TestQueue queue = create(world.node(), "jobs", options.withDedupWindow(ofDays(1)));
    send(queue, List.of(Message.of(large("damaged"))));
    world.overwrite(world.keys("data/jobs/").get(0), new byte[3]);
    queue.operate(AdminOperations::repair);
    expected.remove("damaged");

    send(queue, messages("small", 28, message -> message));
    List<ClaimedMessage> claimed = new ArrayList<>();
    while (claimed.size() < 28) {
      claimed.add(queue.receiveOne());
    }
    List<ClaimedMessage> acked = IntStream.range(0, 14).mapToObj(i -> claimed.get(2 * i)).toList();
    queue.settle(acked, new Settle.Ack());
    acked.forEach(message -> expected.remove(message.text()));
    receipt = claimed.get(1).receipt().value();
    expected.remove(claimed.get(1).text());
    queue.nack(claimed.get(3), ofHours(1));
    deadLetter(queue, claimed.get(5));
    world.run(ofSeconds(1));

    send(
        queue, messages("paged", 160, message -> message.withAttribute("padding", "x".repeat(60))));
    send(
        queue,
        messages(
            "keyed", 8, m -> m.withDedupKey(textOf(m)).withAttribute("padding", "x".repeat(90))));
    world.await(
        Futures.each(
            List.of("keyed0", "late", "keyed1"),
            key -> send(queue, Message.of(key + " ".repeat(100)).withDedupKey(key))));
    send(queue, List.of(Message.of("inline").withAttribute("tenant", "açme")));
    queue.extend(claimed.get(9), ofHours(1));
    queue.worker(message -> Act.succeedAfter(ofDays(1))).start();
    world.run(ofSeconds(16));
    queue.wire().always(TO_DEAD_LETTERS, RequestFault.FORBIDDEN);
    deadLetter(queue, claimed.get(9));
    queue.node().kill();
  }

  private void runsInTheMiddleOfAMerge() {
    TestQueue queue = create(world.node(), "later");
    world.run(ofSeconds(3));
    send(
        queue,
        messages(
            "delayed", 20, m -> m.withDelay(ofHours(2)).withAttribute("padding", "x".repeat(60))));
    send(
        queue,
        messages(
            "timed",
            20,
            m ->
                m.withRunAt(World.START.plus(ofHours(1)))
                    .withAttribute("padding", "x".repeat(60))));
    world.runUntil(() -> !Lane.successors(world.manifest("later", 0).state().lanes()).isEmpty());
    queue.node().kill();
  }

  private void fifoQueueInTheMiddleOfAPause() {
    QueueOptions options = QueueOptions.none().withFifo(true).withShards(2).withDelay(ofSeconds(1));
    TestQueue queue = create(world.node(), "ledger", options);
    for (String group : List.of("a", "b", "c", "d")) {
      send(queue, messages(group, 9, message -> message.withGroup(group)));
    }
    world.run(ofSeconds(1));
    queue.receiveOne();
    Wire.Trap stall =
        queue
            .wire()
            .always(Wire.is(StorePort.Verb.PUT, "manifests/ledger/1."), RequestFault.REQUEST_LOST);
    Futures.whenDone(queue.queue().admin().setPaused(true), () -> {});
    stall.awaitSprung();
    queue.node().kill();
  }

  /**
   * Relocation gives an index attempts, sealing gives it gaps, and a backlog makes pages of pages.
   */
  private void rewrittenSegments() {
    TestQueue queue = create(world.node(), "retries");
    send(queue, messages("retried", 8, message -> message));
    for (int i = 0; i < 8; i++) {
      queue.nack(queue.receiveOne(), ofHours(1));
    }
    world.run(ofSeconds(1));
    send(queue, messages("spaced", 3, message -> message));
    queue.ack(queue.receive(3).get(1));
    expected.remove("spaced1");
    for (Message message : messages("deep", 60, m -> m.withAttribute("padding", "x".repeat(200)))) {
      send(queue, List.of(message));
      world.run(ofMillis(600));
    }
  }

  private void ringAndTombstone() {
    TestQueue dying = create(world.node(), "dying");
    Futures.whenDone(dying.queue().admin().delete(), () -> {});
    world.runUntil(
        () ->
            world.manifest("dying", 0).state().definition().phase()
                == QueueDefinition.Phase.DELETING);
    dying.node().kill();
    TestNode node = world.node();
    create(node, "gone").delete();
    node.wire.declareWriteInterval(ofMillis(250));
    TestQueue queue = create(node, "ring");
    messages("ring", 6, message -> message).forEach(message -> send(queue, List.of(message)));
  }

  private void deadLetter(TestQueue queue, ClaimedMessage message) {
    queue.settle(message, new Settle.DeadLetterNow("no such customer"));
    expected.put(message.text(), "jobs-dlq " + message.id());
  }

  private void send(TestQueue queue, List<Message> messages) {
    world.await(Futures.each(messages, message -> send(queue, message)));
  }

  private CompletableFuture<Void> send(TestQueue queue, Message message) {
    return queue
        .startSend(message)
        .thenAccept(sent -> expected.put(textOf(message), queue.queue().name() + " " + sent.id()));
  }

  private static List<Message> messages(String stem, int count, UnaryOperator<Message> with) {
    return IntStream.range(0, count).mapToObj(i -> with.apply(Message.of(stem + i))).toList();
  }

  private static String textOf(Message message) {
    return message.text().strip();
  }

  private void write(Path directory) throws IOException {
    Files.createDirectory(directory);
    for (String key : world.keys("")) {
      Path file = directory.resolve("bucket").resolve(key);
      Files.createDirectories(file.getParent());
      Files.write(file, world.bytes(key));
    }
    Files.write(
        directory.resolve("messages.txt"),
        expected.entrySet().stream()
            .map(entry -> entry.getValue() + " " + entry.getKey())
            .toList());
    Files.write(directory.resolve("receipt.txt"), List.of(receipt));
  }
}
