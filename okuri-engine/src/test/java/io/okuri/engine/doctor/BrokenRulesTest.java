package io.okuri.engine.doctor;

import static io.okuri.engine.virtual.RequestFault.REFUSED_IN_A_RACE;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import io.okuri.Finding;
import io.okuri.StoreException;
import io.okuri.UnsafeStoreException;
import io.okuri.engine.port.StorePort;
import io.okuri.engine.world.ForwardingStore;
import io.okuri.engine.world.TestNode;
import io.okuri.engine.world.Wire;
import io.okuri.engine.world.World;
import io.okuri.local.MemoryStore;
import io.okuri.spi.ConditionalObjectStore;
import io.okuri.spi.KeyPage;
import io.okuri.spi.ReadResult;
import io.okuri.spi.StoredObject;
import io.okuri.spi.Version;
import io.okuri.spi.WriteResult;
import java.time.Duration;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** Stores that honour false conditions and would still break a queue. */
class BrokenRulesTest {
  private final World world = new World();
  private final TestNode node = world.node();

  static List<Arguments> stores() {
    return List.of(
        broken(5, "refused changed its key", WritesWhatItRefuses::new),
        broken(6, "changing ETags", WeakensWhatIsRead::new),
        broken(6, "etagQuotes=false", MatchesNoVersion::new),
        broken(7, "kept its version", HasOneVersion::new),
        broken(8, "any cache", CachesReads::new),
        broken(11, "any cache", NeverSeesAChange::new),
        broken(12, "Is the endpoint", AnswersEveryRead::new),
        broken(13, "come back", KeepsSevenBits::new),
        broken(14, "by range", IgnoresRanges::new),
        broken(16, "one name", FoldsCase::new),
        broken(18, "sweep another", ListsByLike::new));
  }

  @ParameterizedTest(name = "rule {0}: {1}")
  @MethodSource("stores")
  void doctorNamesTheRuleAndNoQueueIsCreated(
      int rule, String words, Function<MemoryStore, ConditionalObjectStore> store) {
    node.wire.through(store.apply(world.store()));

    assertThat(node.doctor().findings())
        .filteredOn(finding -> finding.subject().equals("rule " + rule))
        .allMatch(finding -> finding.severity() == Finding.Severity.FAILURE)
        .anyMatch(finding -> finding.detail().contains(words));
    assertThatThrownBy(() -> node.create("q"))
        .isInstanceOf(rule == 6 ? StoreException.class : UnsafeStoreException.class)
        .hasMessageContaining("is not fit for a queue");
    assertThat(world.keys("manifests/")).isEmpty();
  }

  @Test
  void creationNamesTheOptionForAServerThatMatchesNoVersion() {
    node.wire.through(new MatchesNoVersion(world.store()));

    assertThatThrownBy(() -> node.create("q"))
        .hasMessageContainingAll("rule 6", "etagQuotes=false");
    assertThat(world.keys("")).isEmpty();
  }

  @Test
  void aRefusalByChanceCondemnsNoStore() {
    node.wire.times(12, Wire.is(StorePort.Verb.PUT, "probes/"), REFUSED_IN_A_RACE);

    node.create("q");

    assertThat(world.keys("")).containsExactly("manifests/q/0.0");
  }

  @Test
  void aLimitOnBodiesFailsAndASlowLinkOnlyWarns() {
    node.wire.through(new TakesOneMib(world.store(), StoreException.Kind.REJECTED));
    assertThat(node.doctor().findings())
        .extracting(Finding::subject, Finding::severity)
        .contains(tuple("size", Finding.Severity.FAILURE));

    node.wire.through(new TakesOneMib(world.store(), StoreException.Kind.UNAVAILABLE));
    assertThat(node.doctor().findings())
        .extracting(Finding::subject, Finding::severity)
        .contains(tuple("size", Finding.Severity.WARNING));
  }

  @Test
  void theCheckAtCreationWaitsOutAWriteIntervalOnlyTwice() {
    node.wire.declareWriteInterval(Duration.ofSeconds(10));

    node.create("q");

    assertThat(world.elapsed()).isBetween(Duration.ofSeconds(20), Duration.ofSeconds(22));
  }

  private static Arguments broken(
      int rule, String words, Function<MemoryStore, ConditionalObjectStore> store) {
    return arguments(rule, words, store);
  }

  private static final class WritesWhatItRefuses extends ForwardingStore {
    WritesWhatItRefuses(MemoryStore store) {
      super(store);
    }

    @Override
    public WriteResult create(String key, byte[] body) {
      WriteResult result = super.create(key, body);
      if (result instanceof WriteResult.Refused) {
        replace(key, read(key).orElseThrow().version(), body);
      }
      return result;
    }
  }

  private static final class WeakensWhatIsRead extends ForwardingStore {
    WeakensWhatIsRead(MemoryStore store) {
      super(store);
    }

    @Override
    public Optional<StoredObject> read(String key) {
      return super.read(key)
          .map(
              found -> new StoredObject(found.body(), new Version("W/" + found.version().token())));
    }
  }

  private static final class MatchesNoVersion extends ForwardingStore {
    MatchesNoVersion(MemoryStore store) {
      super(store);
    }

    @Override
    public WriteResult replace(String key, Version expected, byte[] body) {
      return new WriteResult.Refused();
    }
  }

  private static final class HasOneVersion extends ForwardingStore {
    HasOneVersion(MemoryStore store) {
      super(store);
    }

    @Override
    public WriteResult replace(String key, Version expected, byte[] body) {
      WriteResult result = super.replace(key, expected, body);
      return result instanceof WriteResult.Applied ? new WriteResult.Applied(expected) : result;
    }
  }

  private static final class CachesReads extends ForwardingStore {
    private final Map<String, Optional<StoredObject>> cache = new HashMap<>();

    CachesReads(MemoryStore store) {
      super(store);
    }

    @Override
    public Optional<StoredObject> read(String key) {
      return cache.computeIfAbsent(key, super::read);
    }
  }

  private static final class NeverSeesAChange extends ForwardingStore {
    NeverSeesAChange(MemoryStore store) {
      super(store);
    }

    @Override
    public ReadResult readIfChanged(String key, Version known) {
      return new ReadResult.Unchanged();
    }
  }

  private static final class AnswersEveryRead extends ForwardingStore {
    AnswersEveryRead(MemoryStore store) {
      super(store);
    }

    @Override
    public Optional<StoredObject> read(String key) {
      StoredObject page = new StoredObject(new byte[1], new Version("page"));
      return super.read(key).or(() -> Optional.of(page).filter(any -> key.startsWith("probes/")));
    }
  }

  private static final class KeepsSevenBits extends ForwardingStore {
    KeepsSevenBits(MemoryStore store) {
      super(store);
    }

    @Override
    public WriteResult create(String key, byte[] body) {
      byte[] text = new byte[body.length];
      for (int i = 0; i < body.length; i++) {
        text[i] = (byte) (body[i] & 0x7f);
      }
      return super.create(key, text);
    }
  }

  private static final class IgnoresRanges extends ForwardingStore {
    IgnoresRanges(MemoryStore store) {
      super(store);
    }

    @Override
    public Optional<byte[]> readRange(String key, long offset, int length) {
      return read(key).map(found -> Arrays.copyOf(found.body(), length));
    }
  }

  private static final class FoldsCase extends ForwardingStore {
    FoldsCase(MemoryStore store) {
      super(store);
    }

    @Override
    public WriteResult create(String key, byte[] body) {
      return super.create(key.toLowerCase(Locale.ROOT), body);
    }

    @Override
    public Optional<StoredObject> read(String key) {
      return super.read(key.toLowerCase(Locale.ROOT));
    }
  }

  private static final class ListsByLike extends ForwardingStore {
    ListsByLike(MemoryStore store) {
      super(store);
    }

    @Override
    public KeyPage list(String prefix, String pageToken) {
      List<String> all = super.list("", null).keys();
      String like = prefix.replace('_', '.') + ".*";
      return new KeyPage(all.stream().filter(key -> key.matches(like)).toList(), Optional.empty());
    }
  }

  private static final class TakesOneMib extends ForwardingStore {
    private final StoreException.Kind kind;

    TakesOneMib(MemoryStore store, StoreException.Kind kind) {
      super(store);
      this.kind = kind;
    }

    @Override
    public WriteResult create(String key, byte[] body) {
      if (body.length > 1 << 20) {
        throw new StoreException(kind, "too large");
      }
      return super.create(key, body);
    }
  }
}
