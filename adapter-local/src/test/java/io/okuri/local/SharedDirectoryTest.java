package io.okuri.local;

import static io.okuri.local.StoreContract.applied;
import static io.okuri.local.StoreContract.bytes;
import static java.util.concurrent.TimeUnit.MINUTES;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatExceptionOfType;

import io.okuri.StoreException;
import io.okuri.local.PeerProcess.Role;
import io.okuri.spi.ConditionalObjectStore;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.InstantSource;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.Timeout.ThreadMode;
import org.junit.jupiter.api.io.TempDir;

/** One directory, shared with real processes that race, stall and are killed. */
@Timeout(value = 5, unit = MINUTES, threadMode = ThreadMode.SEPARATE_THREAD)
final class SharedDirectoryTest {
  @TempDir Path scratch;
  private Path root;
  private DirectoryStore store;

  @BeforeEach
  void startCounterAtOne() {
    root = scratch.resolve("store");
    store = DirectoryStore.open(root);
    CasCounter.add(store, 1);
  }

  @Test
  void processesThreadsLinksAndClassLoadersTogetherLoseNoUpdate() throws Exception {
    Path link = Files.createSymbolicLink(scratch.resolve("link"), root);
    try (PeerProcess first = new PeerProcess(Role.COUNT, root);
        PeerProcess second = new PeerProcess(Role.COUNT, link);
        URLClassLoader loader = new SecondCopy()) {
      Class<?> copy = loader.loadClass(DirectoryStore.class.getName());
      assertThat(copy).isNotEqualTo(DirectoryStore.class);
      List<ConditionalObjectStore> clients =
          List.of(
              store,
              store,
              DirectoryStore.open(link),
              (ConditionalObjectStore) copy.getMethod("open", Path.class).invoke(null, root));
      first.await();
      second.await();

      Race.run(clients.size(), racer -> CasCounter.add(clients.get(racer), 25));

      long added = 2 + first.finish() + second.finish() + 4 * 25;
      assertThat(CasCounter.value(store)).isEqualTo(1 + added);
    }
  }

  @Test
  void killingAWriterLosesNoAppliedWriteAndTearsNone() throws IOException {
    for (int round = 0; round < 4; round++) {
      long before = CasCounter.value(store);
      try (PeerProcess peer = new PeerProcess(Role.COUNT, root)) {
        peer.await();
        CasCounter.add(store, 5);

        long reported = before + 1 + 5 + peer.kill();

        // The last write may have landed unreported.
        assertThat(CasCounter.value(store)).isBetween(reported, reported + 1);
      }
    }
    assertThat(store.list("", null).keys()).containsExactly(CasCounter.KEY);
  }

  @Test
  void aDeadWritersDraftIsNeverListedAndTheNextWriteRemovesIt() throws IOException {
    try (PeerProcess peer = new PeerProcess(Role.STALL_BEFORE_RENAME, root)) {
      peer.await();
      peer.kill();
    }
    assertThat(root.resolve(".drafts")).isNotEmptyDirectory();
    assertThat(store.list("", null).keys()).containsExactly(CasCounter.KEY);

    CasCounter.add(store, 1);

    assertThat(root.resolve(".drafts")).isEmptyDirectory();
  }

  @Test
  void aSlowWriterHoldsUpNobodyAndKeepsItsDraft() throws IOException {
    try (PeerProcess peer = new PeerProcess(Role.STALL_BEFORE_RENAME, root)) {
      peer.await();
      CasCounter.add(store, 1);
      peer.finish();
    }

    assertThat(store.readRange("slow", 0, 10)).contains(bytes("slow"));
  }

  @Test
  void aStalledLockHolderFailsWritesRetryablyUntilItDiesAndNeverStopsReads() throws IOException {
    DirectoryStore impatient =
        new DirectoryStore(root, InstantSource.system(), Duration.ofMillis(20));
    try (PeerProcess peer = new PeerProcess(Role.STALL_IN_LOCK, root)) {
      peer.await();

      assertThatExceptionOfType(StoreException.class)
          .isThrownBy(() -> impatient.create("key", bytes("body")))
          .withMessageContaining("another process has held " + root.resolve(".lock"))
          .matches(StoreException::isRetryable);
      assertThat(CasCounter.value(impatient)).isEqualTo(1);

      peer.kill();
      applied(impatient.create("key", bytes("body")));
    }
  }

  /** Loads the adapter again, as a second application in one server would. */
  private static final class SecondCopy extends URLClassLoader {
    SecondCopy() {
      super(new URL[] {DirectoryStore.class.getProtectionDomain().getCodeSource().getLocation()});
    }

    @Override
    protected synchronized Class<?> loadClass(String name, boolean resolve)
        throws ClassNotFoundException {
      if (!name.startsWith(DirectoryStore.class.getPackageName())) {
        return DirectoryStore.class.getClassLoader().loadClass(name);
      }
      Class<?> loaded = findLoadedClass(name);
      return loaded != null ? loaded : findClass(name);
    }
  }
}
