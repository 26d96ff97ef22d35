package io.okuri.conformance;

import static java.util.Objects.requireNonNull;

import io.okuri.StoreException;
import io.okuri.spi.ReadResult;
import io.okuri.spi.StoredObject;
import io.okuri.spi.Version;
import io.okuri.spi.WriteResult;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Requests that overlap. Each round has a key of its own, so that a store which limits the writes
 * to one key is raced as often as any other.
 */
final class RaceRules {
  private static final int ROUNDS = 64;
  private static final int RACERS = 16;
  private static final int READ_ROUNDS = 24;
  private static final int READERS = 3;
  private static final int MAX_READS = 1_000;

  /**
   * A racer's write, and its answer. There is none if it threw, which says that it did not land.
   */
  private record Racer(ConditionalWrite write, Optional<WriteResult> answer) {
    boolean won() {
      return answer.orElse(null) instanceof WriteResult.Applied;
    }
  }

  private RaceRules() {}

  static void creates(RuleContext context) {
    race(context, keys(ROUNDS), key -> ConditionalWrite.create(key, SampleBodies.small()));
  }

  static void replaces(RuleContext context) {
    List<String> keys = keys(ROUNDS);
    Map<String, Version> versions = new ConcurrentHashMap<>();
    context
        .threads()
        .forEach(keys, key -> versions.put(key, context.client(0).create(key).version()));
    race(
        context,
        keys,
        key ->
            ConditionalWrite.replace(key, requireNonNull(versions.get(key)), SampleBodies.small()));
  }

  static void readsDuringWrite(RuleContext context) {
    List<String> keys = keys(READ_ROUNDS);
    List<StoredObject> first =
        context
            .threads()
            .map(
                keys,
                key ->
                    context
                        .client(0)
                        .apply(ConditionalWrite.create(key, SampleBodies.random(48 << 10))));
    for (int round = 0; round < keys.size(); round++) {
      readDuringWrite(context, keys.get(round), first.get(round));
    }
  }

  private static void race(
      RuleContext context, List<String> keys, Function<String, ConditionalWrite> writes) {
    // A server may keep the losers waiting: SeaweedFS turns away one a second.
    List<List<Racer>> rounds =
        context.threads().staggered(keys, (key, onWin) -> round(context, key, writes, onWin));
    long decided =
        context.threads().map(rounds, round -> judge(context, round)).stream()
            .filter(landed -> landed)
            .count();
    if (decided < rounds.size() / 2) {
      throw new Inconclusive(
          "a write landed in only " + decided + " of " + rounds.size() + " races");
    }
    if (decided < rounds.size()) {
      context.note("in some races no write landed");
    }
  }

  private static List<Racer> round(
      RuleContext context, String key, Function<String, ConditionalWrite> writes, Runnable onWin) {
    List<ConditionalWrite> entries =
        Stream.generate(() -> writes.apply(key)).limit(RACERS).toList();
    context.client(0).awaitTurn(key);
    List<Racer> round =
        context
            .threads()
            .together(
                RACERS,
                n -> {
                  Racer racer = enter(context.client(n), entries.get(n));
                  if (racer.won()) {
                    onWin.run();
                  }
                  return racer;
                });
    long winners = round.stream().filter(Racer::won).count();
    if (winners > 1) {
      throw context.violation(
          key,
          "at most one of " + RACERS + " racing writes to be applied",
          winners + " applied, in " + key.replace('-', ' '));
    }
    return round;
  }

  private static Racer enter(RetryingClient client, ConditionalWrite write) {
    try {
      return new Racer(write, Optional.of(client.sendNow(write)));
    } catch (StoreException e) {
      if (!e.isRetryable()) {
        throw e;
      }
      return new Racer(write, Optional.empty());
    }
  }

  /** Holds what is stored against what the racers were told, and says whether any write landed. */
  private static boolean judge(RuleContext context, List<Racer> round) {
    ConditionalWrite any = round.get(0).write();
    String key = any.key();
    ReadResult found = context.client(0).read(key);
    for (Racer racer : round) {
      if (racer.answer().orElse(null) instanceof WriteResult.Applied applied) {
        StoredObject won = new StoredObject(racer.write().body(), applied.version());
        context.expect(key, "a read of the winner's write", won, found);
        return true;
      }
    }
    Optional<StoredObject> stored =
        found instanceof StoredObject object ? Optional.of(object) : Optional.empty();
    if (stored.map(StoredObject::version).equals(any.expected())) {
      return false;
    }
    boolean explained =
        stored.isPresent()
            && round.stream()
                .filter(racer -> racer.answer().isPresent())
                .anyMatch(racer -> Arrays.equals(racer.write().body(), stored.get().body()));
    if (!explained) {
      throw context.violation(
          key, "the body of a racer whose write did not throw", ReplyText.of(found));
    }
    context.note("a race was won by a write whose answer was lost or was a refusal");
    return true;
  }

  private static void readDuringWrite(RuleContext context, String key, StoredObject before) {
    ConditionalWrite write =
        ConditionalWrite.replace(key, before.version(), SampleBodies.random(64 << 10));
    AtomicBoolean writing = new AtomicBoolean(true);
    AtomicBoolean replaced = new AtomicBoolean();
    Set<String> seen = ConcurrentHashMap.newKeySet();
    context.client(0).awaitTurn(key);
    List<StoredObject> last =
        context
            .threads()
            .together(
                1 + READERS,
                number -> {
                  RetryingClient client = context.client(number);
                  if (number == 0) {
                    try {
                      return client.apply(write);
                    } finally {
                      writing.set(false);
                    }
                  }
                  StoredObject read;
                  int reads = 0;
                  do {
                    read = readForwards(context, client, key, before, replaced);
                    seen.add(ReplyText.of(read));
                  } while (writing.get() && ++reads < MAX_READS);
                  return read;
                });
    List<String> allowed = List.of(ReplyText.of(before), ReplyText.of(last.get(0)));
    seen.removeAll(allowed);
    if (!seen.isEmpty()) {
      throw context.violation(key, String.join(" or ", allowed), ReplyText.some(seen));
    }
  }

  /** Reads, and throws if that gives the old object after any client has been given another. */
  private static StoredObject readForwards(
      RuleContext context,
      RetryingClient client,
      String key,
      StoredObject before,
      AtomicBoolean replaced) {
    boolean tooLateForOld = replaced.get();
    StoredObject read = client.get(key);
    if (!Arrays.equals(read.body(), before.body())) {
      replaced.set(true);
    } else if (tooLateForOld) {
      throw context.violation(
          key, "the new object, which an earlier read had given", ReplyText.of(read));
    }
    return read;
  }

  private static List<String> keys(int rounds) {
    return IntStream.rangeClosed(1, rounds).mapToObj(round -> "round-" + round).toList();
  }
}
