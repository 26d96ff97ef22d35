package io.okuri.conformance;

import io.okuri.StoreException;
import io.okuri.spi.KeyPage;
import io.okuri.spi.ReadResult;
import io.okuri.spi.StoredObject;
import io.okuri.spi.Version;
import io.okuri.spi.WriteResult;
import java.util.Comparator;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.stream.Stream;

/** Does all that the SPI allows a store to do, and has passing faults too. */
final class LaxStore extends SoundStore {
  private final StoreException reset =
      new StoreException(StoreException.Kind.UNAVAILABLE, "connection reset");

  private final Set<String> written = new HashSet<>();

  @Override
  public Optional<StoredObject> read(String key) {
    return super.read(key).map(found -> new StoredObject(found.body(), hash(found.body())));
  }

  @Override
  public ReadResult readIfChanged(String key, Version known) {
    return read(key).map(ReadResult.class::cast).orElseGet(ReadResult.Absent::new);
  }

  /** The first write to some keys goes wrong, in one of three ways. */
  @Override
  synchronized WriteResult write(ConditionalWrite write) {
    String name = write.key().substring(write.key().lastIndexOf('/') + 1);
    boolean unlucky = name.startsWith("round-") || name.startsWith("key");
    int fault = unlucky && written.add(write.key()) ? Math.floorMod(name.hashCode(), 4) : 0;
    if (fault == 1) {
      throw reset;
    }
    Optional<Version> current = read(write.key()).map(StoredObject::version);
    if (current.isPresent() && !current.equals(write.expected())) {
      return REFUSED;
    }
    force(write);
    return switch (fault) {
      case 2 -> new WriteResult.Unknown(reset);
      case 3 -> REFUSED;
      default -> new WriteResult.Applied(hash(write.body()));
    };
  }

  /** An empty page first, and then short ones that run backwards and give a key twice. */
  @Override
  public KeyPage list(String prefix, String pageToken) {
    if (pageToken == null) {
      return new KeyPage(List.of(), Optional.of("~"));
    }
    List<String> page =
        keys(prefix).stream()
            .filter(key -> key.compareTo(pageToken) < 0)
            .sorted(Comparator.reverseOrder())
            .limit(100)
            .toList();
    return new KeyPage(
        Stream.concat(page.stream(), page.stream().limit(1)).toList(),
        page.stream().min(Comparator.naturalOrder()));
  }

  private static Version hash(byte[] body) {
    return new Version(UUID.nameUUIDFromBytes(body).toString());
  }
}
