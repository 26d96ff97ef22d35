package io.okuri.s3;

import static io.okuri.s3.TestStores.NEW;
import static io.okuri.s3.TestStores.OLD;
import static io.okuri.s3.TestStores.applied;
import static io.okuri.s3.TestStores.storeIn;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import com.sun.management.ThreadMXBean;
import io.okuri.fixtures.MinioBucket;
import io.okuri.fixtures.MinioExtension;
import io.okuri.spi.KeyPage;
import io.okuri.spi.ReadResult;
import io.okuri.spi.StoredObject;
import io.okuri.spi.Version;
import io.okuri.spi.WriteResult;
import java.lang.management.ManagementFactory;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;
import software.amazon.awssdk.core.sync.RequestBody;

/** The SPI's operations, on a healthy server. */
@ExtendWith(MinioExtension.class)
final class S3StoreTest {
  private static final int WRITERS = 32;

  private final MinioBucket bucket;
  private final S3Store store;

  S3StoreTest(MinioBucket bucket) {
    this.bucket = bucket;
    this.store = storeIn(bucket).build();
  }

  @AfterEach
  void close() {
    store.close();
  }

  @Test
  void aWriteLandsOnlyIfItsConditionHolds() {
    Version first = applied(store.create("k", OLD));
    assertThat(store.create("k", NEW)).isEqualTo(new WriteResult.Refused());
    Version second = applied(store.replace("k", first, NEW));
    assertThat(store.replace("k", first, OLD)).isEqualTo(new WriteResult.Refused());

    StoredObject stored = store.read("k").orElseThrow();
    assertThat(stored.body()).isEqualTo(NEW);
    assertThat(stored.version()).isEqualTo(second);
  }

  @Test
  void aConditionalReadTellsUnchangedFromChanged() {
    Version first = applied(store.create("k", OLD));
    assertThat(store.readIfChanged("k", first)).isEqualTo(new ReadResult.Unchanged());

    Version second = applied(store.replace("k", first, NEW));
    assertThat(store.readIfChanged("k", first))
        .isInstanceOfSatisfying(
            StoredObject.class, stored -> assertThat(stored.version()).isEqualTo(second));
  }

  @Test
  void aDeletedKeyIsAbsentToEveryRead() {
    Version version = applied(store.create("k", OLD));
    store.delete(List.of("k", "never-there"));

    assertThat(store.read("k")).isEmpty();
    assertThat(store.readIfChanged("k", version)).isEqualTo(new ReadResult.Absent());
    assertThat(store.readRange("k", 5, 1)).isEmpty();
  }

  @ParameterizedTest
  @CsvSource({
    "abcdef, 1, 3, bcd",
    "abcdef, 4, 9, ef",
    "abcdef, 6, 1, ''",
    "abcdef, 9223372036854775807, 9, ''",
    "'', 0, 1, ''"
  })
  void aRangeStopsAtTheObjectsEnd(String body, long offset, int length, String expected) {
    applied(store.create("k", body.getBytes(UTF_8)));

    assertThat(store.readRange("k", offset, length)).contains(expected.getBytes(UTF_8));
  }

  @Test
  void aMalformedRangeIsNotSent() {
    assertThatIllegalArgumentException().isThrownBy(() -> store.readRange("k", -1, 1));
    assertThatIllegalArgumentException().isThrownBy(() -> store.readRange("k", 0, 0));
  }

  @Test
  void theLargestObjectIsCopiedNeitherOnItsWayOutNorOnItsWayIn() {
    byte[] body = new byte[17 << 20];
    new Random(1).nextBytes(body);
    applied(store.create("loads-the-classes", OLD));
    assertThat(store.read("loads-the-classes")).isPresent();

    long start = allocatedBytes();
    applied(store.create("k", body));
    long written = allocatedBytes();
    byte[] copy = store.read("k").orElseThrow().body();
    long read = allocatedBytes();

    assertThat(Arrays.mismatch(copy, body)).isEqualTo(-1);
    assertThat(written - start).isLessThan(body.length / 2);
    assertThat(read - written).isLessThan(body.length * 3L / 2);
  }

  /** MinIO hangs up on losers, which must cost neither them nor the next request a clear answer. */
  @ParameterizedTest
  @ValueSource(ints = {0, 100, 200_000})
  void everyLoserOfARaceIsToldSo(int size) throws Exception {
    for (int round = 0; round < 4; round++) {
      String key = "k" + round;
      Version created = soleWinner(writer -> store.create(key, new byte[size]));
      Version replaced =
          soleWinner(writer -> store.replace(key, created, new byte[size + 1 + writer]));

      assertThat(store.read(key).orElseThrow().version()).isEqualTo(replaced);
    }
  }

  @Test
  void moreKeysThanOneRequestHoldsAreListedAndDeleted() {
    List<String> keys = IntStream.rangeClosed(0, 1_000).mapToObj(i -> "q/" + i).toList();
    keys.parallelStream().forEach(key -> applied(store.create(key, OLD)));

    KeyPage first = store.list("q/", null);
    KeyPage last = store.list("q/", first.next().orElseThrow());
    assertThat(last.next()).isEmpty();
    assertThat(List.of(first, last))
        .flatMap(KeyPage::keys)
        .containsExactlyInAnyOrderElementsOf(keys);

    store.delete(keys);
    assertThat(bucket.objects()).isEmpty();
  }

  @Test
  void aListingLeavesOutNeighboursAndFolderMarkers() {
    for (String foreign : List.of("production/k", "prod/", "prod/folder/")) {
      bucket.client().putObject(put -> put.bucket(bucket.name()).key(foreign), RequestBody.empty());
    }
    applied(store.create("a/b", OLD));

    assertThat(store.list("", null).keys()).containsExactly("a/b");
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "a b+c/", "50%25&<x>/送り/"})
  void aPrefixIsTakenLetterForLetter(String prefix) {
    try (S3Store prefixed = storeIn(bucket).prefix(prefix).build()) {
      applied(prefixed.create("k", OLD));
      assertThat(bucket.objects()).containsOnlyKeys(prefix + "k");
      assertThat(prefixed.list("", null).keys()).containsExactly("k");

      prefixed.delete(List.of("k"));
      assertThat(bucket.objects()).isEmpty();
    }
  }

  private static Version soleWinner(IntFunction<WriteResult> write) throws Exception {
    List<Callable<WriteResult>> writes =
        IntStream.range(0, WRITERS)
            .<Callable<WriteResult>>mapToObj(writer -> () -> write.apply(writer))
            .toList();
    List<WriteResult> results = new ArrayList<>();
    ExecutorService threads = Executors.newFixedThreadPool(WRITERS);
    try {
      for (Future<WriteResult> result : threads.invokeAll(writes)) {
        results.add(result.get());
      }
    } finally {
      threads.shutdown();
    }
    results.removeIf(WriteResult.Refused.class::isInstance);
    assertThat(results).hasSize(1);
    return applied(results.get(0));
  }

  private static long allocatedBytes() {
    return ((ThreadMXBean) ManagementFactory.getThreadMXBean()).getCurrentThreadAllocatedBytes();
  }
}
