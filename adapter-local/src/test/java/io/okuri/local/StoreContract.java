package io.okuri.local;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.okuri.spi.ConditionalObjectStore;
import io.okuri.spi.KeyPage;
import io.okuri.spi.StoredObject;
import io.okuri.spi.Version;
import io.okuri.spi.WriteResult;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** What both local stores promise beyond the SPI. The conformance kit's tests certify them. */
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
