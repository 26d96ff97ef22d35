package io.okuri.local;

import io.okuri.spi.ConditionalObjectStore;
import io.okuri.spi.StoreProvider;
import io.okuri.spi.StoreUrl;
import java.nio.file.Path;
import java.util.Set;

/** Opens {@code file:/path}, or a plain path, as a {@link DirectoryStore}. */
public final class DirectoryStoreProvider implements StoreProvider {
  /** For {@link java.util.ServiceLoader}. */
  public DirectoryStoreProvider() {}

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
    return DirectoryStore.open(Path.of(url.path()));
  }
}
