package io.okuri.local;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.okuri.spi.ConditionalObjectStore;
import io.okuri.spi.KeyPage;
import io.okuri.spi.ReadResult;
import io.okuri.spi.StoredObject;
import io.okuri.spi.Version;
import io.okuri.spi.WriteResult;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicBoolean;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What the SPI promises, and what both local stores promise beyond it. */
abstract class StoreContract {
  static final WriteResult REFUSED = new WriteResult.Refused();

  ConditionalObjectStore store;

  /** Opens another client of this test's store. */
  abstract ConditionalObjectStore client();

  @BeforeEach
  void openStore() {
    store = client();
  }

  @Test
  void anAbsentKeyReadsAsAbsentInEveryWay() {
    assertThat(store.read("a/b")).isEmpty();
    assertThat(store.readRange("a/b", 0, 1)).isEmpty();
    assertThat(store.readIfChanged("a/b", new Version("1"))).isEqualTo(new ReadResult.Absent());
    assertThat(keys("")).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(ints = {0, 1, 256 << 10, (1 << 20) + 1})
  void aBodyComesBackIdenticalWithTheVersionOfItsWrite(int size) {
    byte[] body = new byte[size];
    new Random(size).nextBytes(body);
    Version version = applied(store.create("a/b", body.clone()));

    StoredObject read = client().read("a/b").orElseThrow();

    assertThat(read.body()).isEqualTo(body);
    assertThat(read.version()).isEqualTo(version);
  }

  @Test
  void creatingAKeyThatExistsIsRefusedAndChangesNothing() {
    Version version = put("key", "first");

    assertThat(store.create("key", bytes("second"))).isEqualTo(REFUSED);
    assertThat(text("key")).isEqualTo("first");
    assertThat(store.readIfChanged("key", version)).isEqualTo(new ReadResult.Unchanged());
  }

  @Test
  void onlyTheCurrentVersionCanBeReplaced() {
    Version first = put("key", "one");
    Version second = applied(store.replace("key", first, bytes("two")));

    assertThat(store.replace("key", first, bytes("six"))).isEqualTo(REFUSED);
    assertThat(store.replace("key", new Version("foreign"), bytes("six"))).isEqualTo(REFUSED);
    assertThat(store.readIfChanged("key", first))
        .isInstanceOfSatisfying(
            StoredObject.class, read -> assertThat(read.version()).isEqualTo(second));
    assertThat(text("key")).isEqualTo("two");
  }

  @Test
  void replacingADeletedKeyIsRefused() {
    Version version = put("key", "one");
    store.delete(List.of("key"));

    assertThat(store.replace("key", version, bytes("two"))).isEqualTo(REFUSED);
    assertThat(store.read("key")).isEmpty();
  }

  @Test
  void afterABAWithOneSizeInOneClockTickTheFirstVersionNoLongerMatches() {
    Version a = put("key", "A");
    Version b = applied(client().replace("key", a, bytes("B")));
    applied(client().replace("key", b, bytes("A")));

    assertThat(store.readIfChanged("key", a)).isInstanceOf(StoredObject.class);
    assertThat(store.replace("key", a, bytes("C"))).isEqualTo(REFUSED);
  }

  @Test
  void aKeyThatIsDeletedAndCreatedAgainHasANewVersion() {
    Version first = put("key", "A");
    store.delete(List.of("key"));

    assertThat(applied(client().create("key", bytes("A")))).isNotEqualTo(first);
  }

  @Test
  void aRangeIsCutShortAtTheEndOfTheObject() {
    put("key", "0123456789");

    assertThat(store.readRange("key", 2, 3)).contains(bytes("234"));
    assertThat(store.readRange("key", 8, Integer.MAX_VALUE)).contains(bytes("89"));
    assertThat(store.readRange("key", 10, 1)).contains(bytes(""));
    assertThat(store.readRange("key", Long.MAX_VALUE, 9)).contains(bytes(""));
    assertThatIllegalArgumentException().isThrownBy(() -> store.readRange("key", -1, 1));
    assertThatIllegalArgumentException().isThrownBy(() -> store.readRange("key", 0, 0));
  }

  @Test
  void deleteRemovesOnlyItsKeysAndIgnoresAbsentOnes() {
    List.of("a/1", "a/2", "b/1").forEach(key -> put(key, key));

    store.delete(List.of("a/1", "b/1", "b/1", "c/1", "a"));

    assertThat(keys("")).containsExactly("a/2");
  }

  @Test
  void aListingHasTheKeysUnderItsPrefixAtAnyDepth() {
    List.of("a/1", "a/b/c/2", "a-b/3", "ab/4", "top").forEach(key -> put(key, key));

    assertThat(keys("a/")).containsExactlyInAnyOrder("a/1", "a/b/c/2");
    assertThat(keys("")).hasSize(5);
    assertThat(keys("top/")).isEmpty();
    assertThat(store.read("a")).isEmpty();
    assertThatIllegalArgumentException().isThrownBy(() -> store.list("a", null));
    assertThatIllegalArgumentException().isThrownBy(() -> store.list("../", null));
  }

  @Test
  void keysThatDifferOnlyInCaseAreDistinct() {
    List<String> keys = List.of("Jobs/a", "jobs/a", "JOBS/a", "jobs/A", "jObs");
    keys.forEach(key -> put(key, key));

    assertThat(keys).allSatisfy(key -> assertThat(text(key)).isEqualTo(key));
    assertThat(keys("")).containsExactlyInAnyOrderElementsOf(keys);
    assertThat(keys("jobs/")).containsExactlyInAnyOrder("jobs/a", "jobs/A");
    assertThat(keys("JoBS/")).isEmpty();
    assertThat(store.read("Jobs/A")).isEmpty();

    store.delete(List.of("Jobs/a", "JOBS/A"));

    assertThat(keys("")).containsExactlyInAnyOrder("jobs/a", "JOBS/a", "jobs/A", "jObs");
    assertThat(store.create("jobs/a", bytes("again"))).isEqualTo(REFUSED);
  }

  static List<String> oddKeys() {
    String part = "X".repeat(100);
    return List.of("-", "a..b", "con/NUL.txt", (part + "/").repeat(5) + "1234567");
  }

  @ParameterizedTest
  @MethodSource("oddKeys")
  void everyLegalKeyCanBeStored(String key) {
    put(key, "body");

    assertThat(text(key)).isEqualTo("body");
    assertThat(keys("")).containsExactly(key);
  }

  static List<String> badKeys() {
    return List.of(
        "",
        "/a",
        "a/",
        "a//b",
        "../a",
        ".lock",
        "a.",
        "a\\b",
        "1+A",
        "é",
        "a\n",
        "x".repeat(101),
        "x/".repeat(256) + "x");
  }

  @ParameterizedTest
  @MethodSource("badKeys")
  void anIllegalKeyIsRefusedBeforeAnythingChanges(String key) {
    Version version = put("good", "body");

    assertThatIllegalArgumentException().isThrownBy(() -> store.read(key));
    assertThatIllegalArgumentException().isThrownBy(() -> store.create(key, bytes("")));
    assertThatIllegalArgumentException().isThrownBy(() -> store.replace(key, version, bytes("")));
    assertThatIllegalArgumentException().isThrownBy(() -> store.delete(List.of("good", key)));
    assertThat(keys("")).containsExactly("good");
  }

  @Test
  void ofRacingCreatesExactlyOneLands() throws Exception {
    for (int round = 0; round < 20; round++) {
      String key = "race/" + round + "/key";

      List<WriteResult> results = Race.run(8, racer -> client().create(key, bytes("" + racer)));

      assertThat(results).filteredOn(REFUSED::equals).hasSize(7);
      WriteResult winner = results.get(Integer.parseInt(text(key)));
      assertThat(applied(winner)).isEqualTo(store.read(key).orElseThrow().version());
    }
  }

  @Test
  void racingReplacesLoseNoUpdate() throws Exception {
    Race.run(4, racer -> Counter.add(client(), 25));

    assertThat(Counter.value(store)).isEqualTo(100);
  }

  @Test
  void aReadDuringAWriteGivesTheOldOrTheNewObjectWholeWithItsOwnVersion() throws Exception {
    Map<Version, Long> written = new ConcurrentHashMap<>();
    Map<Version, Long> seen = new ConcurrentHashMap<>();
    AtomicBoolean writing = new AtomicBoolean(true);
    written.put(Counter.add(store, 1), 1L);

    Race.run(
        2,
        racer -> {
          if (racer == 0) {
            try {
              for (long value = 2; value <= 100; value++) {
                written.put(Counter.add(store, 1), value);
              }
            } finally {
              writing.set(false);
            }
          } else {
            do {
              StoredObject read = store.read(Counter.KEY).orElseThrow();
              long value = Counter.decode(read.body());
              assertThat(seen.computeIfAbsent(read.version(), first -> value)).isEqualTo(value);
            } while (writing.get());
          }
          return racer;
        });

    assertThat(written).hasSize(100).containsAllEntriesOf(seen);
  }

  @Test
  void keysThatComeAndGoInOneDirectoryDoNotDisturbEachOther() throws Exception {
    List<String> keys = List.of("data/q/a", "data/q/b", "data/Q/a", "data/q/A");

    Race.run(
        keys.size(),
        racer -> {
          String key = keys.get(racer);
          for (int round = 0; round < 25; round++) {
            put(key, key);
            assertThat(text(key)).isEqualTo(key);
            assertThat(keys("data/")).contains(key);
            store.delete(List.of(key));
            assertThat(store.read(key)).isEmpty();
          }
          return racer;
        });

    assertThat(keys("")).isEmpty();
  }

  @Test
  void closingLosesNothing() {
    put("key", "body");
    store.close();
    store.close();

    assertThat(client().read("key")).isPresent();
  }

  @Test
  void writesNeedNoPauseBetweenThem() {
    assertThat(store.limits().writeInterval()).isEqualTo(Duration.ZERO);
  }

  Version put(String key, String text) {
    return applied(store.create(key, bytes(text)));
  }

  String text(String key) {
    return new String(store.read(key).orElseThrow().body(), UTF_8);
  }

  List<String> keys(String prefix) {
    KeyPage page = store.list(prefix, null);
    List<String> keys = new ArrayList<>(page.keys());
    while (page.next().isPresent()) {
      page = store.list(prefix, page.next().get());
      keys.addAll(page.keys());
    }
    return keys;
  }

  static Version applied(WriteResult result) {
    assertThat(result).isInstanceOf(WriteResult.Applied.class);
    return ((WriteResult.Applied) result).version();
  }

  static byte[] bytes(String text) {
    return text.getBytes(UTF_8);
  }
}
