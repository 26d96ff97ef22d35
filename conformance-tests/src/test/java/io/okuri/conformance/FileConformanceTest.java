package io.okuri.conformance;

import io.okuri.spi.ConditionalObjectStore;
import io.okuri.spi.Stores;
import java.nio.file.Path;
import org.junit.jupiter.api.io.TempDir;

final class FileConformanceTest extends StoreConformance {
  @TempDir private Path directory;

  @Override
  protected ConditionalObjectStore openClient() {
    return Stores.open(directory.toString());
  }
}
