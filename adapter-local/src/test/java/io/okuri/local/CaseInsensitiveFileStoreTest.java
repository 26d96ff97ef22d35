package io.okuri.local;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.jimfs.Configuration;
import com.google.common.jimfs.Jimfs;
import io.okuri.spi.ConditionalObjectStore;
import io.okuri.spi.StoredObject;
import java.io.IOException;
import java.nio.file.FileSystem;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The file store on an in-memory file system that treats names as Windows does. */
final class CaseInsensitiveFileStoreTest extends StoreContract {
  private final FileSystem fileSystem = Jimfs.newFileSystem(Configuration.windows());
  private final Path root = fileSystem.getPath("C:\\store");

  @Override
  ConditionalObjectStore client() {
    return DirectoryStore.open(root);
  }

  @AfterEach
  void closeFileSystem() throws IOException {
    fileSystem.close();
  }

  @Test
  void aBucketCopiedFileByFileOpensWithItsCapitals() throws IOException {
    Files.writeString(Files.createDirectories(root.resolve("manifests/Jobs")).resolve("0.0"), "A");
    assertThat(root.resolve("MANIFESTS/jobs/0.0")).exists();

    StoredObject copied = store.read("manifests/Jobs/0.0").orElseThrow();
    applied(store.replace("manifests/Jobs/0.0", copied.version(), bytes("B")));

    assertThat(store.read("manifests/jobs/0.0")).isEmpty();
    assertThat(keys("")).containsExactly("manifests/Jobs/0.0");
    assertThat(root.resolve("manifests/Jobs/0.0")).hasContent("B");
  }

  @Test
  void onlyALaterSpellingOrADeviceNameGetsAnAlias() throws IOException {
    put("q/jobs", "");
    put("q/Jobs", "");
    put("q/nul.txt", "");
    put("q/null", "");

    assertThat(KeyPaths.namesIn(root.resolve("q")))
        .containsExactlyInAnyOrder("jobs", "1+Jobs", "0+nul.txt", "null");
  }

  @Test
  void aDirectoryWithAliasesOpensOnAnotherFileSystem(@TempDir Path copy) throws IOException {
    put("q/jobs", "lower");
    put("q/Jobs", "upper");
    for (String name : KeyPaths.namesIn(root.resolve("q"))) {
      Files.copy(root.resolve("q").resolve(name), copy.resolve(name));
    }

    store = DirectoryStore.open(copy);

    assertThat(keys("")).containsExactlyInAnyOrder("jobs", "Jobs");
    assertThat(text("Jobs")).isEqualTo("upper");
  }
}
