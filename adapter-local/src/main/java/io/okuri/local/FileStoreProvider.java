package io.okuri.local;

import io.okuri.spi.ConditionalObjectStore;
import io.okuri.spi.StoreProvider;
import io.okuri.spi.StoreUrl;
import java.nio.file.Path;
import java.util.Set;

/** Opens {@code file:/path}, or a plain path, as a {@link FileStore}. */
public final class FileStoreProvider implements StoreProvider {
  /** For {@link java.util.ServiceLoader}. */
  public FileStoreProvider() {}

  @Override
  public String scheme() {
    return "file";
  }

  @Override
  public Set<String> options() {
    return Set.of();
  }

  @Override
  public ConditionalObjectStore open(StoreUrl url) {
    return FileStore.open(Path.of(url.path()));
  }
}
