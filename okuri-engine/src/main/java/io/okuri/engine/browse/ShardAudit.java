package io.okuri.engine.browse;

import static java.util.concurrent.CompletableFuture.completedFuture;

import io.okuri.Damage;
import io.okuri.DamagedObjectException;
import io.okuri.engine.context.NodeContext;
import io.okuri.engine.jobstate.JobRecordRun;
import io.okuri.engine.lane.Lane;
import io.okuri.engine.manifest.CommitHistory;
import io.okuri.engine.manifest.DedupRun;
import io.okuri.engine.manifest.ManifestState;
import io.okuri.engine.port.Futures;
import io.okuri.engine.port.RetryingStore;
import io.okuri.engine.read.ExtentWalk;
import io.okuri.engine.read.LoadedObjectReader;
import io.okuri.engine.read.MessageCounts;
import io.okuri.engine.read.ReadBudget;
import io.okuri.engine.read.RecordReadResult;
import io.okuri.engine.read.ShardCursor;
import io.okuri.engine.read.UnreadableMessages;
import io.okuri.engine.storage.ManifestSlotScan;
import io.okuri.engine.storage.ManifestStore;
import io.okuri.engine.storage.ShardObjects;
import io.okuri.engine.transition.RepairTransitions;
import io.okuri.engine.transition.Transition;
import io.okuri.engine.value.ObjectId;
import io.okuri.engine.value.Positions;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;

/** Reads a shard's messages from the bucket, past every cache, and notes what is damaged. */
public final class ShardAudit {
  private static final int SEGMENTS_A_STEP = 32;
  private static final int STEPS_AT_THE_FRONT = 2;

  /** A shared object is damaged for each extent that names it. */
  private record LossIn(String key, long lane, long first) {}

  private final NodeContext node;
  private final ManifestStore manifests;
  private final ShardObjects objects;
  private final ShardCursor cursor = new ShardCursor();
  private final Set<ObjectId> objectsRead = new HashSet<>();
  private final Map<LossIn, UnreadableMessages> losses = new LinkedHashMap<>();
  private final Map<DedupRun, Damage> damagedKeys = new LinkedHashMap<>();
  private final Map<JobRecordRun, Damage> damagedRecords = new LinkedHashMap<>();
  private final List<Damage> damagedSlots = new ArrayList<>();
  private long readable;
  private int steps;

  /** Each is good for one of {@link #readAll} and {@link #readFront}. */
  public ShardAudit(NodeContext node, ManifestStore manifests, ShardObjects objects) {
    this.node = node;
    this.manifests = manifests;
    this.objects = objects;
  }

  /** Reads every unsettled message, every dedup key and every job record. */
  public CompletableFuture<ShardAudit> readAll() {
    return repeat((state, reader) -> step(state, reader, state::unsettled))
        .thenCompose(visited -> repeat(this::stepThroughRuns));
  }

  /** Reads the first few ready messages. Receivers pass over damage, so it gathers there. */
  public CompletableFuture<ShardAudit> readFront() {
    return repeat(
        (state, reader) -> {
          MessageCounts counts = new MessageCounts(state, node.ports().now(), reader);
          return step(state, reader, counts::ready) && steps < STEPS_AT_THE_FRONT;
        });
  }

  /**
   * Looks at the manifests too: for an unfinished salvage, and for a damaged slot, which stops the
   * queue when its turn comes.
   */
  public CompletableFuture<ShardAudit> withOlderManifests() {
    CommitHistory history = manifests.head().orElseThrow().history();
    if (manifests.state().salvagingThrough().isPresent()) {
      damagedSlots.add(
          new Damage(
              manifests.keys().manifest(0),
              "it replaces a lost one, whose messages are not all back",
              0));
    }
    if (history.ringSize() == 1) {
      return completedFuture(this);
    }
    return ManifestSlotScan.of(
            new RetryingStore(node.ports()),
            manifests.keys(),
            ManifestSlotScan.slotsUsedBy(history))
        .thenApply(
            survey -> {
              survey.damage().forEach(e -> damagedSlots.add(new Damage(e.key(), e.problem(), 0)));
              return this;
            });
  }

  /** How many objects were read, with the manifest. */
  public long objects() {
    return objectsRead.size() + 1L;
  }

  public long readable() {
    return readable;
  }

  /** One for each damaged object. */
  public List<Damage> damage() {
    return Stream.of(
            damagedSlots.stream(),
            byObject().stream().map(Loss::damage),
            damagedKeys.values().stream(),
            damagedRecords.values().stream())
        .flatMap(some -> some)
        .toList();
  }

  /** See {@link UnreadableMessages#isRefusal()}. */
  public record Loss(Damage damage, boolean isRefusal) {
    private Loss plus(Loss more) {
      return new Loss(sum(damage, more.damage), isRefusal || more.isRefusal);
    }
  }

  /** The damage to two lanes' shares of one object. */
  public static Damage sum(Damage one, Damage more) {
    return new Damage(one.key(), one.problem(), one.messages() + more.messages());
  }

  /** The objects that hold messages up. */
  public List<Loss> byObject() {
    Map<String, Loss> all = new LinkedHashMap<>();
    losses.forEach(
        (in, loss) -> all.merge(in.key(), new Loss(loss.damage(), loss.isRefusal()), Loss::plus));
    return List.copyOf(all.values());
  }

  /** What sets each damaged object aside. One that the store refuses to read is only reported. */
  public List<Transition<Damage>> repairs(
      long incarnation, Consumer<DamagedObjectException> onRefusal) {
    List<Transition<Damage>> repairs = new ArrayList<>();
    for (UnreadableMessages loss : losses.values()) {
      if (loss.isRefusal()) {
        onRefusal.accept(loss.cause());
      } else {
        repairs.add(RepairTransitions.of(incarnation, loss));
      }
    }
    damagedKeys.forEach(
        (run, damage) -> repairs.add(RepairTransitions.of(incarnation, run, damage)));
    damagedRecords.forEach(
        (run, damage) -> repairs.add(RepairTransitions.of(incarnation, run, damage)));
    return repairs;
  }

  private CompletableFuture<ShardAudit> repeat(
      BiFunction<ManifestState, LoadedObjectReader, Boolean> step) {
    return Futures.repeat(node.loop(), () -> objects.queryUncached(step)).thenApply(over -> this);
  }

  private boolean step(
      ManifestState state, LoadedObjectReader reader, Function<Lane, Positions> wanted) {
    ReadBudget budget = new ReadBudget(node.limits());
    Optional<ExtentWalk> next =
        cursor.next(state, reader, wanted, budget::affordable, SEGMENTS_A_STEP);
    next.ifPresent(walk -> record(state, walk, RecordReadResult.of(walk, reader)));
    return next.isPresent();
  }

  private void record(ManifestState state, ExtentWalk walk, RecordReadResult reading) {
    objectsRead.addAll(walk.objects());
    readable += reading.found().size();
    steps++;
    Positions unsettled = state.unsettled(state.lane(walk.lane()).orElseThrow());
    for (UnreadableMessages loss : reading.losses()) {
      losses.merge(
          new LossIn(
              loss.cause().key(),
              loss.lane(),
              loss.extent().isShared() ? loss.extent().first() : 0),
          loss.of(loss.positions().intersect(unsettled)),
          (earlier, later) ->
              (later.isRefusal() ? later : earlier)
                  .of(earlier.positions().plus(later.positions())));
    }
    cursor.pass(walk);
  }

  private boolean stepThroughRuns(ManifestState state, LoadedObjectReader reader) {
    return readNext(state.keys().runs(), DedupRun::object, reader::keys, damagedKeys)
        || readNext(
            state.jobs().records().runs(),
            JobRecordRun::object,
            reader::jobRecords,
            damagedRecords);
  }

  private <R> boolean readNext(
      List<R> runs, Function<R, ObjectId> objectOf, Consumer<R> read, Map<R, Damage> damaged) {
    for (R run : runs) {
      if (!objectsRead.contains(objectOf.apply(run))) {
        try {
          read.accept(run);
        } catch (DamagedObjectException e) {
          damaged.put(run, new Damage(e.key(), e.problem(), 0));
        }
        return objectsRead.add(objectOf.apply(run));
      }
    }
    return false;
  }
}
