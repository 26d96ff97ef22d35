package io.okuri.cli;

import io.okuri.fixtures.server.TestBucket;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.io.TempDir;

/** Gives each test a directory, and processes that use a file store in it. */
@Timeout(value = 5, unit = TimeUnit.MINUTES)
abstract class ProcessTestBase {
  @TempDir Path directory;
  Path store;
  Processes processes;

  @BeforeEach
  final void useAFileStore() {
    store = directory.resolve("store");
    processes = new Processes(directory);
    processes.env().put("OKURI_STORE", store.toString());
  }

  @AfterEach
  final void endProcesses() {
    processes.close();
  }

  final void use(TestBucket bucket) {
    processes.env().putAll(bucket.environment());
    processes.env().put("OKURI_STORE", bucket.storeUrl("prod"));
  }

  final List<Path> storedFiles() throws IOException {
    try (Stream<Path> tree = Files.walk(store)) {
      return tree.filter(Files::isRegularFile).toList();
    }
  }
}
