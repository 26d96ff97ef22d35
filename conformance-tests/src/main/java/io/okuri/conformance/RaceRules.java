package io.okuri.conformance;

import static java.util.Objects.requireNonNull;

import io.okuri.StoreException;
import io.okuri.spi.ReadResult;
import io.okuri.spi.StoredObject;
import io.okuri.spi.Version;
import io.okuri.spi.WriteResult;
import java.util.ArrayList;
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
  private record Entrant(Write write, Optional<WriteResult> answer) {
    boolean won() {
      return answer.orElse(null) instanceof WriteResult.Applied;
    }
  }

  private RaceRules() {}

  static void creates(Lab lab) {
    race(lab, keys(ROUNDS), key -> Write.create(key, Bodies.small()));
  }

  static void replaces(Lab lab) {
    List<String> keys = keys(ROUNDS);
    Map<String, Version> versions = new ConcurrentHashMap<>();
    lab.crew().forEach(keys, key -> versions.put(key, lab.client(0).create(key).version()));
    race(lab, keys, key -> Write.replace(key, requireNonNull(versions.get(key)), Bodies.small()));
  }

  static void readsDuringWrite(Lab lab) {
    List<String> keys = keys(READ_ROUNDS);
    List<StoredObject> first =
        lab.crew()
            .map(keys, key -> lab.client(0).apply(Write.create(key, Bodies.random(48 << 10))));
    for (int round = 0; round < keys.size(); round++) {
      readDuringWrite(lab, keys.get(round), first.get(round));
    }
  }

  private static void race(Lab lab, List<String> keys, Function<String, Write> writes) {
    List<List<Entrant>> rounds = new ArrayList<>();
    for (String key : keys) {
      List<Write> entries = Stream.generate(() -> writes.apply(key)).limit(RACERS).toList();
      lab.client(0).awaitTurn(key);
      List<Entrant> round = lab.crew().together(RACERS, n -> enter(lab.client(n), entries.get(n)));
      long winners = round.stream().filter(Entrant::won).count();
      if (winners > 1) {
        throw lab.violation(
            key,
            "at most one of " + RACERS + " racing writes to be applied",
            winners + " applied, in round " + (rounds.size() + 1));
      }
      rounds.add(round);
    }
    long decided =
        lab.crew().map(rounds, round -> judge(lab, round)).stream()
            .filter(landed -> landed)
            .count();
    if (decided < rounds.size() / 2) {
      throw new Inconclusive(
          "a write landed in only " + decided + " of " + rounds.size() + " races");
    }
    if (decided < rounds.size()) {
      lab.note("in some races no write landed");
    }
  }

  private static Entrant enter(Client client, Write write) {
    try {
      return new Entrant(write, Optional.of(client.sendNow(write)));
    } catch (StoreException e) {
      if (!e.isRetryable()) {
        throw e;
      }
      return new Entrant(write, Optional.empty());
    }
  }

  /** Holds what is stored against what the racers were told, and says whether any write landed. */
  private static boolean judge(Lab lab, List<Entrant> round) {
    Write any = round.get(0).write();
    String key = any.key();
    ReadResult found = lab.client(0).read(key);
    for (Entrant entrant : round) {
      if (entrant.answer().orElse(null) instanceof WriteResult.Applied applied) {
        StoredObject won = new StoredObject(entrant.write().body(), applied.version());
        lab.expect(key, "a read of the winner's write", won, found);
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
                .filter(entrant -> entrant.answer().isPresent())
                .anyMatch(entrant -> Arrays.equals(entrant.write().body(), stored.get().body()));
    if (!explained) {
      throw lab.violation(key, "the body of a racer whose write did not throw", Words.of(found));
    }
    lab.note("a race was won by a write whose answer was lost or was a refusal");
    return true;
  }

  private static void readDuringWrite(Lab lab, String key, StoredObject before) {
    Write write = Write.replace(key, before.version(), Bodies.random(64 << 10));
    AtomicBoolean writing = new AtomicBoolean(true);
    AtomicBoolean replaced = new AtomicBoolean();
    Set<String> seen = ConcurrentHashMap.newKeySet();
    lab.client(0).awaitTurn(key);
    List<StoredObject> last =
        lab.crew()
            .together(
                1 + READERS,
                number -> {
                  Client client = lab.client(number);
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
                    read = readForwards(lab, client, key, before, replaced);
                    seen.add(Words.of(read));
                  } while (writing.get() && ++reads < MAX_READS);
                  return read;
                });
    List<String> allowed = List.of(Words.of(before), Words.of(last.get(0)));
    seen.removeAll(allowed);
    if (!seen.isEmpty()) {
      throw lab.violation(key, String.join(" or ", allowed), Words.some(seen));
    }
  }

  /** Reads, and throws if that gives the old object after any client has been given another. */
  private static StoredObject readForwards(
      Lab lab, Client client, String key, StoredObject before, AtomicBoolean replaced) {
    boolean tooLateForOld = replaced.get();
    StoredObject read = client.get(key);
    if (!Arrays.equals(read.body(), before.body())) {
      replaced.set(true);
    } else if (tooLateForOld) {
      throw lab.violation(key, "the new object, which an earlier read had given", Words.of(read));
    }
    return read;
  }

  private static List<String> keys(int rounds) {
    return IntStream.rangeClosed(1, rounds).mapToObj(round -> "round-" + round).toList();
  }
}
