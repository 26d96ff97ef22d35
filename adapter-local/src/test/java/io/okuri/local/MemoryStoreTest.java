package io.okuri.local;

import static org.assertj.core.api.Assertions.assertThat;

import io.okuri.Finding;
import io.okuri.spi.ConditionalObjectStore;
import io.okuri.spi.Stores;
import java.util.List;
import java.util.UUID;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

final class MemoryStoreTest extends StoreContract {
  private final String url = "mem:" + UUID.randomUUID();

  @Override
  ConditionalObjectStore client() {
    return Stores.open(url);
  }

  @Test
  void onlyStoresOfOneNameShareObjects() {
    put("key", "body");
    applied(new MemoryStore().create("key", bytes("body")));

    assertThat(Stores.open(url).read("key")).isPresent();
    assertThat(Stores.open(url + "-other").read("key")).isEmpty();
    assertThat(new MemoryStore().read("key")).isEmpty();
  }

  @Test
  void itsDescriptionWarnsThatNothingIsDurable() {
    assertThat(store.describe().findings())
        .singleElement()
        .matches(finding -> finding.severity() == Finding.Severity.WARNING)
        .extracting(Finding::subject)
        .isEqualTo("durability");
  }

  @Test
  void pagesTogetherGiveEachKeyOnce() {
    List<String> keys = IntStream.range(1_000, 3_500).mapToObj(n -> "a/" + n).toList();
    keys.forEach(key -> put(key, ""));
    put("b/1", "");

    assertThat(store.list("a/", null).next()).isPresent();
    assertThat(keys("a/")).isEqualTo(keys);
  }
}
