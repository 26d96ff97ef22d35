package io.okuri.conformance;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.okuri.Finding;
import io.okuri.StoreException;
import io.okuri.spi.KeyPage;
import io.okuri.spi.ReadResult;
import io.okuri.spi.StoreDescription;
import io.okuri.spi.StoredObject;
import io.okuri.spi.Version;
import io.okuri.spi.WriteResult;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;

/**
 * Stores with one defect each. Those whose defect is a race force it, so no test depends on luck.
 */
final class BrokenStores {
  /**
   * A store, the rule that must catch it, and words from the account of the failure.
   *
   * @param hooked what the hooks give. It has the defect
   */
  record Case(int rule, SoundStore store, SoundStore hooked, String words) {
    Case(int rule, SoundStore store, String words) {
      this(rule, store, store, words);
    }

    @Override
    public String toString() {
      return "rule " + rule + " catches " + hooked.getClass().getSimpleName();
    }
  }

  private BrokenStores() {}

  static List<Case> all() {
    return Stream.of(
            ofRequiredRules(),
            FailingStores.broken(25, StoreException.Kind.FORBIDDEN),
            FailingStores.broken(26, StoreException.Kind.NO_BUCKET),
            List.of(
                new Case(
                    27,
                    new ThrowsInDoubt(write -> write.expected().isEmpty()),
                    "WriteResult.Unknown"),
                new Case(
                    27,
                    new ThrowsInDoubt(write -> write.expected().isPresent()),
                    "WriteResult.Unknown"),
                new Case(
                    27,
                    new AppliedInDoubt(write -> write.expected().isEmpty()),
                    "applied, though its condition was false"),
                new Case(
                    27,
                    new AppliedInDoubt(write -> write.expected().isPresent()),
                    "applied, though its condition was false")))
        .flatMap(List::stream)
        .toList();
  }

  private static List<Case> ofRequiredRules() {
    return List.of(
        new Case(1, new IgnoresConditions(write -> write.expected().isEmpty()), "a second create"),
        new Case(
            1, new IgnoresConditions(write -> write.body().length > 500_000), "a second create"),
        new Case(
            2, new IgnoresConditions(write -> write.expected().isPresent()), "earlier version"),
        new Case(3, new ChecksThenWrites(write -> write.expected().isEmpty()), "at most one"),
        new Case(3, new ThrowsAfterLanding(), "did not throw"),
        new Case(3, new WritesWhatItRefuses(), "the winner's write"),
        new Case(4, new ChecksThenWrites(write -> write.expected().isPresent()), "at most one"),
        new Case(5, new WritesWhatItRefuses(), "after the refusal"),
        new Case(6, new WeakensVersionsOnRead(), "whose condition holds"),
        new Case(7, new VersionsBySize(), "a different version"),
        new Case(8, new CachesAbsence(), "after the create"),
        new Case(9, new ListsWhatWasDeleted(), "a listing after the delete"),
        new Case(10, new ReadsBodyBeforeVersion(), " or "),
        new Case(11, new NeverSeesAChange(), "unchanged"),
        new Case(12, new ReadsAbsentRangesAsEmpty(), "0 bytes"),
        new Case(13, new StoresText(), "a read to give"),
        new Case(14, new ReadsOneByteTooMany(), "2 bytes"),
        new Case(14, new RejectsRangesPastTheEnd(), "416"),
        new Case(14, new LeaksAnSdkException(), "a reply or a StoreException"),
        new Case(15, new WipesTheCallersArray(), "the array that was written"),
        new Case(16, new FoldsCase(), "whose condition holds"),
        new Case(17, new DeletesOneBatch(), "after the delete"),
        new Case(18, new ListsByStem(), "also has a-b/4"),
        new Case(
            18,
            new ListsByPattern(prefix -> prefix.replace(".", "\\.").replace('_', '.')),
            "SQL's LIKE"),
        new Case(18, new ListsByPattern(prefix -> prefix), "a regex"),
        new Case(19, new ListsOnePage(), "one without"),
        new Case(19, new PagesByOffset(500), "cannot be an offset"),
        new Case(19, new PagesByOffset(2_000), "cannot be an offset"),
        new Case(19, new PagesByOffset(5_000), "cannot be an offset"),
        new Case(20, new SharesAFieldBetweenThreads(), "a read to give"),
        new Case(21, new HidesItsLimit(), "throttled"),
        new Case(22, new ClosesASharedClient(), "shut down"),
        new Case(23, new ExpiresObjects(), "after 7 days"),
        new Case(24, new LosesCommits(), "the queue to work"));
  }

  /** Holds back those who arrive until a number of them have. */
  private static final class Gates {
    private final Map<String, CountDownLatch> gates = new ConcurrentHashMap<>();

    void meet(String name, int parties) {
      CountDownLatch gate = gates.computeIfAbsent(name, unseen -> new CountDownLatch(parties));
      gate.countDown();
      try {
        gate.await();
      } catch (InterruptedException e) {
        throw Inconclusive.interrupted();
      }
    }
  }

  static final class IgnoresConditions extends SoundStore {
    private final Predicate<ConditionalWrite> affected;

    IgnoresConditions(Predicate<ConditionalWrite> affected) {
      this.affected = affected;
    }

    @Override
    WriteResult write(ConditionalWrite write) {
      return affected.test(write) ? force(write) : super.write(write);
    }
  }

  private static final class ChecksThenWrites extends SoundStore {
    private final Predicate<ConditionalWrite> affected;
    private final Gates gates = new Gates();

    ChecksThenWrites(Predicate<ConditionalWrite> affected) {
      this.affected = affected;
    }

    @Override
    WriteResult write(ConditionalWrite write) {
      if (!affected.test(write) || !holds(write)) {
        return super.write(write);
      }
      gates.meet(write.key(), 2);
      return force(write);
    }
  }

  private static final class ThrowsAfterLanding extends SoundStore {
    @Override
    WriteResult write(ConditionalWrite write) {
      if (super.write(write) instanceof WriteResult.Applied) {
        throw new StoreException(StoreException.Kind.UNAVAILABLE, "timed out");
      }
      return REFUSED;
    }
  }

  private static final class ThrowsInDoubt extends SoundStore {
    private final Predicate<ConditionalWrite> affected;

    ThrowsInDoubt(Predicate<ConditionalWrite> affected) {
      this.affected = affected;
    }

    @Override
    WriteResult afterLostReply(ConditionalWrite write, StoreException failure) {
      if (affected.test(write)) {
        throw failure;
      }
      return super.afterLostReply(write, failure);
    }
  }

  /** It gives the right version for a write that did land, so only a lost refusal exposes it. */
  private static final class AppliedInDoubt extends SoundStore {
    private final Predicate<ConditionalWrite> affected;

    AppliedInDoubt(Predicate<ConditionalWrite> affected) {
      this.affected = affected;
    }

    @Override
    WriteResult afterLostReply(ConditionalWrite write, StoreException failure) {
      return affected.test(write)
          ? new WriteResult.Applied(read(write.key()).orElseThrow().version())
          : super.afterLostReply(write, failure);
    }
  }

  private static final class WritesWhatItRefuses extends SoundStore {
    @Override
    synchronized WriteResult write(ConditionalWrite write) {
      boolean held = holds(write);
      WriteResult result = force(write);
      return held ? result : REFUSED;
    }
  }

  private static final class WeakensVersionsOnRead extends SoundStore {
    @Override
    public Optional<StoredObject> read(String key) {
      return super.read(key)
          .map(
              found -> new StoredObject(found.body(), new Version("W/" + found.version().token())));
    }
  }

  private static final class VersionsBySize extends SoundStore {
    @Override
    WriteResult write(ConditionalWrite write) {
      force(write);
      return new WriteResult.Applied(new Version("size-" + write.body().length));
    }
  }

  private static final class CachesAbsence extends SoundStore {
    private final Set<String> missed = ConcurrentHashMap.newKeySet();

    @Override
    public Optional<StoredObject> read(String key) {
      if (super.read(key).isEmpty()) {
        missed.add(key);
      }
      return super.read(key).filter(found -> !missed.contains(key));
    }
  }

  private static final class ListsWhatWasDeleted extends SoundStore {
    private final Set<String> ghosts = ConcurrentHashMap.newKeySet();

    @Override
    public void delete(List<String> keys) {
      ghosts.addAll(keys);
      super.delete(keys);
    }

    @Override
    public KeyPage list(String prefix, String pageToken) {
      Stream<String> deleted = ghosts.stream().filter(key -> key.startsWith(prefix));
      return new KeyPage(Stream.concat(keys(prefix).stream(), deleted).toList(), Optional.empty());
    }
  }

  /** A replace lands between the two requests that a read makes. */
  private static final class ReadsBodyBeforeVersion extends SoundStore {
    private final Gates gates = new Gates();
    private final Set<String> overtaken = ConcurrentHashMap.newKeySet();

    @Override
    public Optional<StoredObject> read(String key) {
      if (!overtaken.add(key)) {
        return super.read(key);
      }
      byte[] body = super.read(key).orElseThrow().body();
      gates.meet("body read " + key, 2);
      gates.meet("replaced " + key, 2);
      return super.read(key).map(later -> new StoredObject(body, later.version()));
    }

    @Override
    public WriteResult replace(String key, Version expected, byte[] body) {
      gates.meet("body read " + key, 2);
      WriteResult result = super.replace(key, expected, body);
      gates.meet("replaced " + key, 2);
      return result;
    }
  }

  private static final class NeverSeesAChange extends SoundStore {
    @Override
    public ReadResult readIfChanged(String key, Version known) {
      return new ReadResult.Unchanged();
    }
  }

  private static final class ReadsAbsentRangesAsEmpty extends SoundStore {
    @Override
    public Optional<byte[]> readRange(String key, long offset, int length) {
      return super.readRange(key, offset, length).or(() -> Optional.of(new byte[0]));
    }
  }

  private static final class StoresText extends SoundStore {
    @Override
    public WriteResult create(String key, byte[] body) {
      return super.create(key, new String(body, UTF_8).getBytes(UTF_8));
    }
  }

  private static final class ReadsOneByteTooMany extends SoundStore {
    @Override
    public Optional<byte[]> readRange(String key, long offset, int length) {
      return super.readRange(key, offset, length + 1);
    }
  }

  private static final class RejectsRangesPastTheEnd extends SoundStore {
    @Override
    public Optional<byte[]> readRange(String key, long offset, int length) {
      if (offset >= read(key).orElseThrow().body().length) {
        throw new StoreException(StoreException.Kind.REJECTED, "status 416");
      }
      return super.readRange(key, offset, length);
    }
  }

  private static final class LeaksAnSdkException extends SoundStore {
    @Override
    public Optional<byte[]> readRange(String key, long offset, int length) {
      throw new UnsupportedOperationException("ranges");
    }
  }

  private static final class WipesTheCallersArray extends SoundStore {
    @Override
    public WriteResult create(String key, byte[] body) {
      WriteResult result = super.create(key, body.clone());
      Arrays.fill(body, (byte) 0);
      return result;
    }
  }

  private static final class FoldsCase extends SoundStore {
    @Override
    public WriteResult create(String key, byte[] body) {
      return keys("").stream().anyMatch(key::equalsIgnoreCase) ? REFUSED : super.create(key, body);
    }
  }

  private static final class DeletesOneBatch extends SoundStore {
    @Override
    public void delete(List<String> keys) {
      super.delete(keys.stream().limit(1_000).toList());
    }
  }

  private static final class ListsByStem extends SoundStore {
    @Override
    public KeyPage list(String prefix, String pageToken) {
      String stem = prefix.substring(0, prefix.length() - 1);
      return new KeyPage(
          keys("").stream().filter(key -> key.startsWith(stem)).toList(), Optional.empty());
    }
  }

  private static final class ListsOnePage extends SoundStore {
    @Override
    public KeyPage list(String prefix, String pageToken) {
      return new KeyPage(super.list(prefix, null).keys(), Optional.empty());
    }
  }

  private static final class ListsByPattern extends SoundStore {
    private final UnaryOperator<String> asRegex;

    ListsByPattern(UnaryOperator<String> asRegex) {
      this.asRegex = asRegex;
    }

    @Override
    public KeyPage list(String prefix, String pageToken) {
      return new KeyPage(
          keys("").stream().filter(key -> key.matches(asRegex.apply(prefix) + ".*")).toList(),
          Optional.empty());
    }
  }

  private static final class PagesByOffset extends SoundStore {
    private final int size;

    PagesByOffset(int size) {
      this.size = size;
    }

    @Override
    public KeyPage list(String prefix, String pageToken) {
      int offset = pageToken == null ? 0 : Integer.parseInt(pageToken);
      List<String> page = keys(prefix).stream().skip(offset).limit(size).toList();
      return new KeyPage(
          page, page.isEmpty() ? Optional.empty() : Optional.of("" + (offset + size)));
    }
  }

  private static final class SharesAFieldBetweenThreads extends SoundStore {
    private final Gates gates = new Gates();
    private volatile String requested;

    @Override
    public Optional<StoredObject> read(String key) {
      requested = key;
      gates.meet("reading", 2);
      return super.read(requested);
    }
  }

  /** Throttles each write to a key that exists, and takes it when it is sent again. */
  private static final class HidesItsLimit extends SoundStore {
    private final Set<Version> throttled = ConcurrentHashMap.newKeySet();

    @Override
    public WriteResult replace(String key, Version expected, byte[] body) {
      if (throttled.add(expected)) {
        throw new StoreException(StoreException.Kind.THROTTLED, "status 429");
      }
      return super.replace(key, expected, body);
    }
  }

  private static final class ClosesASharedClient extends SoundStore {
    private volatile boolean closed;

    @Override
    public Optional<StoredObject> read(String key) {
      if (closed) {
        throw new IllegalStateException("the connection pool is shut down");
      }
      return super.read(key);
    }

    @Override
    public void close() {
      closed = true;
    }
  }

  private static final class ExpiresObjects extends SoundStore {
    @Override
    public StoreDescription describe() {
      Finding expiry = new Finding(Finding.Severity.FAILURE, "expiry", "objects go after 7 days");
      return new StoreDescription("a server", Optional.empty(), List.of(expiry), List.of());
    }
  }

  /** Says that every commit after a queue's first was applied, and keeps none. */
  private static final class LosesCommits extends SoundStore {
    @Override
    public WriteResult replace(String key, Version expected, byte[] body) {
      return key.contains("manifests/")
          ? new WriteResult.Applied(new Version(UUID.randomUUID().toString()))
          : super.replace(key, expected, body);
    }
  }
}
