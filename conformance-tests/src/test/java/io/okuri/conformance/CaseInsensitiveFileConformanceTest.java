package io.okuri.conformance;

import com.google.common.jimfs.Configuration;
import com.google.common.jimfs.Jimfs;
import io.okuri.local.DirectoryStore;
import io.okuri.spi.ConditionalObjectStore;
import java.io.IOException;
import java.nio.file.FileSystem;
import org.junit.jupiter.api.AfterEach;

/** The file store on an in-memory file system that treats names as Windows does. */
final class CaseInsensitiveFileConformanceTest extends StoreConformance {
  private final FileSystem fileSystem = Jimfs.newFileSystem(Configuration.windows());

  @Override
  protected ConditionalObjectStore openClient() {
    return DirectoryStore.open(fileSystem.getPath("C:\\store"));
  }

  @AfterEach
  void closeFileSystem() throws IOException {
    fileSystem.close();
  }
}
