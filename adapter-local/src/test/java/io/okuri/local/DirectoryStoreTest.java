package io.okuri.local;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;
import static org.junit.jupiter.api.Assumptions.assumeFalse;

import io.okuri.StoreException;
import io.okuri.StoreException.Kind;
import io.okuri.spi.ConditionalObjectStore;
import io.okuri.spi.KeyPage;
import io.okuri.spi.StoreDescription;
import io.okuri.spi.Stores;
import io.okuri.spi.Version;
import io.okuri.spi.WriteResult;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.List;
import java.util.Set;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The file store on the real file system, under a clock that never ticks. */
final class DirectoryStoreTest extends StoreContract {
  private static final Instant NOW = Instant.parse("2025-01-01T00:00:00Z");
  private static final Duration PATIENCE = Duration.ofMinutes(1);

  @TempDir Path scratch;

  @Override
  ConditionalObjectStore client() {
    return new DirectoryStore(root(), InstantSource.fixed(NOW), PATIENCE);
  }

  @Test
  void nothingIsCreatedUntilTheFirstWrite() {
    DirectoryStore opened = DirectoryStore.open(root());
    opened.read("a/b");
    opened.list("", null);
    opened.delete(List.of("a/b"));
    assertThat(scratch).isEmptyDirectory();

    applied(opened.create("a/b", bytes("body")));
    assertThat(root()).isDirectory();
  }

  @Test
  void describingADirectoryThatIsNotThereYetNamesItsFileSystemAndCreatesNothing()
      throws IOException {
    Path absent = scratch.resolve("not/yet");

    StoreDescription description = DirectoryStore.open(absent).describe();

    assertThat(description.server()).contains(absent.toString());
    assertThat(description.findings().get(0).detail()).contains(Files.getFileStore(scratch).type());
    assertThat(scratch.resolve("not")).doesNotExist();
  }

  @Test
  void aFileHoldsExactlyItsObjectAtThePathThatItsKeySpells() {
    put("manifests/Jobs/0.0", "body");

    assertThat(root().resolve("manifests/Jobs/0.0")).hasBinaryContent(bytes("body"));
  }

  @Test
  void aPathAndAFileUrlOpenTheSameStore() {
    put("key", "body");

    assertThat(Stores.open(root().toString()).read("key")).isPresent();
    assertThat(Stores.open(root().toUri().toString()).read("key")).isPresent();
  }

  @Test
  void deletingEverythingLeavesOnlyTheLockAndNoDrafts() throws IOException {
    List<String> keys = List.of("data/q/0/1", "data/q/1/1", "manifests/q/0.0");
    keys.forEach(key -> put(key, key));

    store.delete(keys);

    try (Stream<Path> left = Files.walk(root())) {
      assertThat(left.map(path -> root().relativize(path).toString()))
          .containsExactlyInAnyOrder("", ".lock", ".drafts");
    }
  }

  @Test
  void filesThatCannotBeKeysAreNotListed() throws IOException {
    put("key", "body");
    for (String name : List.of(".DS_Store", "key copy", "7+key", "a+b")) {
      Files.createFile(root().resolve(name));
    }

    assertThat(keys("")).containsExactly("key");
  }

  @Test
  void aListingResumesAfterItsLastKeyEvenIfThatIsGone() throws IOException {
    List.of("p/a/1", "p/a/2", "p/a/3", "p/a-b", "p/b/1", "q").forEach(key -> put(key, key));

    KeyPage first = ListingPage.page(root(), "p/", null, 2);
    KeyPage second = ListingPage.page(root(), "p/", first.next().orElseThrow(), 2);
    store.delete(second.keys());
    KeyPage third = ListingPage.page(root(), "p/", second.next().orElseThrow(), 2);

    assertThat(first.keys()).containsExactly("p/a/1", "p/a/2");
    assertThat(second.keys()).containsExactly("p/a/3", "p/a-b");
    assertThat(third.keys()).containsExactly("p/b/1");
    assertThat(third.next()).isEmpty();
  }

  @Test
  void aClockThatStepsBackBringsNoVersionBack() {
    DirectoryStore ahead =
        new DirectoryStore(root(), InstantSource.fixed(NOW.plusSeconds(60)), PATIENCE);
    Version a = put("key", "A");
    Version b = applied(ahead.replace("key", a, bytes("B")));

    assertThat(applied(store.replace("key", b, bytes("A")))).isNotIn(a, b);
  }

  @Test
  void aFileInPlaceOfTheDirectoryIsNamed() throws IOException {
    Path file = Files.createFile(scratch.resolve("file"));

    for (Path directory : List.of(file, file.resolve("below"))) {
      assertThatExceptionOfType(StoreException.class)
          .isThrownBy(() -> DirectoryStore.open(directory))
          .withMessageEndingWith(file + " is not a directory")
          .returns(Kind.NO_BUCKET, StoreException::kind);
    }
  }

  @Test
  void anUnreadableDirectoryIsForbiddenAndNotEmpty() throws IOException {
    put("key", "body");
    Files.setPosixFilePermissions(root(), Set.of());
    try {
      assumeFalse(Files.isReadable(root()), "the superuser can read anything");
      List<Runnable> calls =
          List.of(
              () -> store.read("key"),
              () -> store.list("", null),
              () -> store.create("other", bytes("")),
              () -> store.delete(List.of("key")));
      for (Runnable call : calls) {
        assertThatExceptionOfType(StoreException.class)
            .isThrownBy(call::run)
            .withMessageContaining("permission denied")
            .returns(Kind.FORBIDDEN, StoreException::kind);
      }
    } finally {
      Files.setPosixFilePermissions(root(), PosixFilePermissions.fromString("rwx------"));
    }
  }

  @Test
  void aRenameThatFailsIsAnErrorAndLeavesNoDraft() {
    put("a/b", "body");

    assertThatExceptionOfType(StoreException.class)
        .isThrownBy(() -> store.create("a", bytes("body")))
        .withMessageStartingWith("cannot create a in " + root());
    assertThat(root().resolve(".drafts")).isEmptyDirectory();
  }

  @Test
  void anInterruptBeforeTheRenameFailsThatWriteAlone() {
    put("earlier", "body");
    Thread.currentThread().interrupt();
    try {
      assertThatExceptionOfType(StoreException.class)
          .isThrownBy(() -> store.create("key", bytes("lost")))
          .withMessageContaining("interrupted")
          .matches(StoreException::isRetryable);
    } finally {
      assertThat(Thread.interrupted()).isTrue();
    }

    assertThat(root().resolve(".drafts")).isEmptyDirectory();
    put("key", "kept");
  }

  @Test
  void aWriteThatIsInterruptedAtAnyMomentTellsTheTruth() throws Exception {
    for (int round = 0; round < 200; round++) {
      String key = "key" + round;
      Thread writer = Thread.currentThread();
      long delayNanos = round * 10_000L;
      Thread interrupter =
          new Thread(
              () -> {
                LockSupport.parkNanos(delayNanos);
                writer.interrupt();
              });
      interrupter.start();
      boolean failed = false;
      try {
        assertThat(store.create(key, bytes("body"))).isNotInstanceOf(WriteResult.Refused.class);
      } catch (StoreException e) {
        failed = true;
      }
      while (!Thread.interrupted()) {
        Thread.onSpinWait();
      }
      interrupter.join();

      assertThat(store.read(key).isEmpty()).isEqualTo(failed);
    }
  }

  private Path root() {
    return scratch.resolve("new/store");
  }
}
