package io.okuri.engine.golden;

import static io.okuri.engine.world.TestQueue.large;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.time.Duration.ofDays;
import static java.time.Duration.ofHours;
import static java.time.Duration.ofMillis;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;

import io.okuri.Message;
import io.okuri.OkuriOptions;
import io.okuri.QueueOptions;
import io.okuri.Rate;
import io.okuri.ReceiveOptions;
import io.okuri.RedriveOptions;
import io.okuri.Schedule;
import io.okuri.engine.hold.Progress;
import io.okuri.engine.jobstate.JobRecords;
import io.okuri.engine.lane.Lane;
import io.okuri.engine.lane.SizeLimits;
import io.okuri.engine.manifest.QueueDefinition;
import io.okuri.engine.port.Futures;
import io.okuri.engine.port.StorePort;
import io.okuri.engine.queue.AdminOperations;
import io.okuri.engine.queue.ScheduleOperations;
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
import java.time.Duration;
import java.time.ZoneId;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.UUID;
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

  private static final QueueOptions KEEP = QueueOptions.none().withKeep(ofDays(7));

  private final World world = new World(new SizeLimits(1024, 32, 4, 512, 2, 2, 5120, 4));

  /** By body, the queue that a message must turn up in, and its id. */
  private final Map<String, String> expected = new TreeMap<>();

  /** By body, the id of each message, whether or not it is still to be delivered. */
  private final Map<String, UUID> ids = new TreeMap<>();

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
    if (format >= 2) {
      upgradedQueue();
      claimWithEveryOtherMessageAcked();
      tenantsAndPriorities();
      groupsWithLanes();
      limitsAndAHoldBack();
      expiries();
      finishedJobs();
      unfinishedJobs();
      redriveInTheMiddleOfAMove();
      objectsSetAside();
      schedules();
      coordinatedQueue();
    }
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

  /** Its first segment and its claim are from before the upgrade, and have no ids. */
  private void upgradedQueue() {
    TestQueue queue = world.node().create("upgraded", QueueOptions.none().withFormat(1));
    send(queue, messages("before", 4, GoldenBucket::padded));
    queue.receiveOne();
    queue.operate(AdminOperations::upgrade);
    queue.configure(KEEP);
    send(queue, List.of(Message.of("after")));
    queue.node().kill();
  }

  /** What is left of the claim is stored as a bitmap. */
  private void claimWithEveryOtherMessageAcked() {
    TestQueue queue = create(world.node(), "scattered");
    send(queue, messages("scattered", 20, message -> message));
    List<ClaimedMessage> claimed = queue.receive(20);
    List<ClaimedMessage> acked = IntStream.range(0, 10).mapToObj(i -> claimed.get(2 * i)).toList();
    queue.settle(acked, new Settle.Ack());
    acked.forEach(message -> expected.remove(message.text()));
    queue.node().kill();
  }

  /** Lanes that grow side by side share their segments, and then their pages. */
  private void tenantsAndPriorities() {
    TestQueue queue = create(world.node(), "tenants");
    for (int i = 0; i < 26; i++) {
      send(
          queue,
          List.of(
              padded(Message.of("acme" + i).withTenant("açme")),
              padded(Message.of("globex" + i).withTenant("globex"))));
      world.run(ofMillis(600));
    }
    send(
        queue,
        List.of(
            Message.of("high0").withPriority(1),
            Message.of("high1").withPriority(1),
            Message.of("low").withPriority(5),
            Message.of("plain")));
    send(queue, messages("minor", 4, message -> message.withTenant(textOf(message))));
    send(queue, List.of(Message.of("tonight").withTenant("globex").withDelay(ofHours(2))));
    queue.receive(ReceiveOptions.upTo(5).withVisibility(ofHours(1)));
    queue.node().kill();
  }

  private void groupsWithLanes() {
    TestQueue queue = create(world.node(), "groups", QueueOptions.none().withFifo(true));
    send(queue, List.of(Message.of("big0").withGroup("big")));
    for (int round = 1; round <= 2; round++) {
      List<Message> batch = new ArrayList<>();
      for (String group : List.of("big", "vast")) {
        batch.addAll(messages(group + round, 4, message -> message.withGroup(group)));
      }
      send(queue, batch);
    }
    queue.nack(queue.receiveOne(), ofHours(1));
    queue.node().kill();
  }

  /** The second node's clock is behind, which gives the rate's window a lag. */
  private void limitsAndAHoldBack() {
    QueueOptions options =
        QueueOptions.none()
            .withVisibility(ofHours(1))
            .withMaxInFlight(7)
            .withMaxInFlightPerTenant(6)
            .withRate(Rate.perHour(5));
    TestQueue queue = create(world.node(), "limited", options);
    send(queue, messages("limited", 4, message -> message));
    queue.receive(2);
    TestQueue behind = world.node().withClockOffBy(ofMinutes(-2)).open("limited");
    behind.receiveOne();
    behind.node().kill();
    queue.operate(admin -> admin.holdBack(ofMinutes(20)));
    queue.node().kill();
  }

  private void expiries() {
    QueueOptions options = KEEP.withExpireAfter(ofDays(1)).withDropExpired(true);
    TestQueue queue = create(world.node(), "expiring", options);
    send(queue, List.of(Message.of("expired").withExpireAfter(ofSeconds(1))));
    world.run(ofSeconds(2));
    queue.receive(1);
    send(
        queue,
        List.of(
            Message.of("own expiry").withExpireAfter(ofHours(1)), Message.of("default expiry")));
    send(queue, List.of(Message.of("delayed expiry").withDelay(ofHours(2))));
    expected.keySet().removeAll(List.of("expired", "own expiry"));
    queue.node().kill();
  }

  /** The first records spill to runs, and the last stay in the manifest. */
  private void finishedJobs() {
    TestNode node = world.node();
    TestQueue queue = create(node, "finished", KEEP);
    TestQueue target = create(node, "sorted", KEEP);
    succeed(queue, "spilled inline", "42");
    succeed(queue, "spilled upload", "long ".repeat(40));
    fail(queue, "redriven");
    queue.redrive(RedriveOptions.fromDeadLetterQueue());
    queue.ack(queue.receiveOne());
    expected.remove("redriven");
    send(queue, List.of(Message.of("cancelled")));
    queue.cancel(ids.get("cancelled"));
    expected.remove("cancelled");
    send(queue, List.of(Message.of("moved")));
    queue.redrive(RedriveOptions.to("sorted"));
    target.ack(target.receiveOne());
    expected.remove("moved");
    for (int i = 0; !records("finished").recent().isEmpty(); i++) {
      succeed(queue, "filler" + i, "");
    }
    succeed(queue, "recent inline", "43");
    succeed(queue, "recent upload", "wide ".repeat(40));
    fail(queue, "failed0");
    fail(queue, "failed1");
    node.kill();
  }

  /** Relocation takes the first errors into an index. The last stays in the manifest. */
  private void unfinishedJobs() {
    TestQueue queue = create(world.node(), "unfinished", KEEP.withVisibility(ofHours(1)));
    send(queue, messages("relocated", 8, message -> message));
    for (int i = 0; i < 8; i++) {
      queue.settle(queue.receiveOne(), new Settle.Nack(ofHours(1), "no route"));
    }
    world.run(ofSeconds(2));
    send(queue, List.of(Message.of("retrying"), Message.of("cancelling"), Message.of("running")));
    queue.settle(queue.receiveOne(), new Settle.Nack(ofHours(1), "timed out"));
    queue.receiveOne();
    queue.cancel(ids.get("cancelling"));
    expected.remove("cancelling");
    queue
        .worker(message -> Act.succeedAfter(ofDays(1)))
        .progress(elapsed -> new Progress(40, "page 2 of 5"))
        .start();
    world.run(ofSeconds(5));
    send(queue, List.of(Message.of("nacked")));
    queue.nack(queue.receiveOne(), Duration.ZERO);
    queue.node().kill();
  }

  private void redriveInTheMiddleOfAMove() {
    TestQueue queue = create(world.node(), "moving");
    send(queue, List.of(Message.of("leaving")));
    Wire.Trap stall =
        queue
            .wire()
            .always(Wire.is(StorePort.Verb.PUT, "manifests/sorted/"), RequestFault.REQUEST_LOST);
    Futures.whenDone(queue.startRedrive(RedriveOptions.to("sorted")), () -> {});
    stall.awaitSprung();
    expected.put("leaving", "sorted " + ids.get("leaving"));
    queue.node().kill();
  }

  /** A run of job records, a run of keys and a page. None of its messages is left. */
  private void objectsSetAside() {
    TestQueue queue = create(world.node(), "repaired", KEEP);
    queue.send(12, i -> Message.of("settled").withDedupKey("key" + i));
    queue.drain();
    while (world.keys("data/repaired/").stream().noneMatch(key -> key.endsWith(".page"))) {
      queue.send("lost" + " ".repeat(256));
      world.run(ofMillis(600));
    }
    queue.node().kill();
    world.keys("data/repaired/").stream()
        .filter(key -> !key.endsWith(".segment"))
        .forEach(key -> world.overwrite(key, new byte[3]));
    TestQueue operator = world.node().open("repaired");
    operator.operate(AdminOperations::repair);
    operator.drain();
    operator.node().kill();
  }

  private void schedules() {
    TestQueue queue = create(world.node(), "scheduled");
    Schedule nightly = Schedule.cron("30 2 * * *").withZone(ZoneId.of("Asia/Tokyo"));
    Message report =
        Message.of("report")
            .withAttribute("kind", "pdf")
            .withTenant("globex")
            .withPriority(2)
            .withExpireAfter(ofDays(2));
    Schedule often = Schedule.every(ofSeconds(2)).withOverlap(true).withCatchUp(false);
    queue.schedules(all -> all.put("often", often, Message.of("tick")));
    world.run(ofSeconds(2));
    ClaimedMessage tick = queue.receiveOne();
    queue.schedules(all -> all.setPaused("often", true));
    queue.ack(tick);
    queue.drain();
    ids.put("tick", queue.schedules(ScheduleOperations::list).get(0).lastId().orElseThrow());
    queue.schedules(all -> all.put("nightly", nightly, report));
    queue.node().kill();
  }

  /** The nodes die with a forward on record, a claim made for the follower, and a proof left. */
  private void coordinatedQueue() {
    TestNode leader = world.peer(OkuriOptions.defaults());
    TestNode follower = world.peer(OkuriOptions.defaults());
    for (TestNode node : List.of(leader, follower)) {
      node.wire.always(Wire.is(StorePort.Verb.DELETE, "peers/"), RequestFault.FORBIDDEN);
    }
    leader.join(true);
    TestQueue queue = create(follower.join(false), "coordinated");
    send(queue, messages("forwarded", 2, message -> message));
    queue.receiveOne();
    follower.kill();
    leader.kill();
  }

  private void succeed(TestQueue queue, String body, String result) {
    send(queue, List.of(Message.of(body)));
    queue.ack(queue.receiveOne(), result.getBytes(UTF_8));
    expected.remove(body);
    world.run(ofSeconds(1));
  }

  private void fail(TestQueue queue, String body) {
    send(queue, List.of(Message.of(body)));
    deadLetter(queue, queue.receiveOne());
    world.run(ofSeconds(1));
  }

  private JobRecords records(String queue) {
    return world.manifest(queue, 0).state().jobs().records();
  }

  private void deadLetter(TestQueue queue, ClaimedMessage message) {
    queue.settle(message, new Settle.DeadLetterNow("no such customer"));
    expected.put(message.text(), queue.queue().name() + "-dlq " + message.id());
  }

  private void send(TestQueue queue, List<Message> messages) {
    world.await(Futures.each(messages, message -> send(queue, message)));
  }

  private CompletableFuture<Void> send(TestQueue queue, Message message) {
    return queue
        .startSend(message)
        .thenAccept(
            sent -> {
              expected.put(textOf(message), queue.queue().name() + " " + sent.id());
              ids.put(textOf(message), sent.id());
            });
  }

  private static Message padded(Message message) {
    return message.withAttribute("padding", "x".repeat(80));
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
    Files.write(
        directory.resolve("ids.txt"),
        ids.entrySet().stream().map(entry -> entry.getValue() + " " + entry.getKey()).toList());
  }
}
