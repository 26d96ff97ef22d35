package io.okuri.local;

import io.okuri.spi.KeyPage;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** One page of a walk through a store in order of key parts. Its token is its last key. */
final class ListingPage {
  private final int pageSize;
  private final List<String> keys = new ArrayList<>();

  private ListingPage(int pageSize) {
    this.pageSize = pageSize;
  }

  static KeyPage page(Path root, String prefix, @Nullable String token, int pageSize)
      throws IOException {
    Path directory = KeyPaths.resolve(root, ArgumentChecks.checkPrefix(prefix));
    if (token != null && !token.startsWith(prefix)) {
      throw new IllegalArgumentException("bad page token: it is from another listing");
    }
    ListingPage listing = new ListingPage(pageSize);
    listing.walk(
        directory,
        prefix,
        token == null ? List.of() : ArgumentChecks.split(token.substring(prefix.length())));
    return new KeyPage(
        listing.keys,
        listing.isFull() ? Optional.of(listing.keys.get(pageSize - 1)) : Optional.empty());
  }

  /** Adds the keys under {@code directory} that follow {@code after}, which is relative to it. */
  private void walk(Path directory, String prefix, List<String> after) throws IOException {
    String first = after.isEmpty() ? "" : after.get(0);
    for (Map.Entry<String, String> child : namesByPart(directory).tailMap(first).entrySet()) {
      if (isFull()) {
        return;
      }
      String key = prefix + child.getKey();
      if (!ArgumentChecks.isKey(key)) {
        continue;
      }
      Path path = directory.resolve(child.getValue());
      boolean resuming = child.getKey().equals(first);
      if (ObjectFile.at(path).isEmpty()) {
        walk(path, key + "/", resuming ? after.subList(1, after.size()) : List.of());
      } else if (!resuming) {
        keys.add(key);
      }
    }
  }

  private boolean isFull() {
    return keys.size() == pageSize;
  }

  private static NavigableMap<String, String> namesByPart(Path directory) throws IOException {
    NavigableMap<String, String> names = new TreeMap<>();
    for (String name : KeyPaths.namesIn(directory)) {
      // An alias hides a plain name here, as it does from a read.
      KeyPaths.partOf(name)
          .ifPresent(part -> names.merge(part, name, (a, b) -> a.equals(part) ? b : a));
    }
    return names;
  }
}
