package io.okuri.spi;

import io.okuri.Finding;
import io.okuri.StoreException;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * A bucket, or one prefix of it, with atomic conditional writes. This is all that the engine knows
 * about storage.
 *
 * <p>Every method blocks, is safe to call from many threads, and ends within a deadline of the
 * adapter's choosing. An adapter does not repeat a conditional write by itself.
 *
 * <h2>Keys</h2>
 *
 * A key is 1 to 512 characters long and relative to the store's prefix. It is made of parts joined
 * by {@code /}. A part has 1 to 100 ASCII letters, digits, {@code -}, {@code _} and {@code .}, and
 * neither starts nor ends with a dot. Keys are case-sensitive. No key names a "directory" of
 * another, as {@code a} does of {@code a/b}.
 *
 * <h2>What a store promises</h2>
 *
 * <ul>
 *   <li>Each operation on one key takes effect at one instant, for all clients. Of racing writes
 *       with the same condition, at most one lands.
 *   <li>A read gives a whole object with that object's own version, and reflects every write and
 *       delete that finished before it began.
 *   <li>A write that is reported as applied is durable.
 *   <li>Writes of different bytes to one key never have the same version.
 *   <li>A failure is a {@link StoreException}. Being forbidden to look, or having no bucket to look
 *       in, is never reported as an absent key.
 * </ul>
 *
 * <h2>What it need not promise</h2>
 *
 * <ul>
 *   <li>That writing equal bytes gives a new version: a content hash will do.
 *   <li>That replacing an absent key is refused.
 *   <li>That a refused write did not land. A client below the adapter may have sent it twice.
 *   <li>That listings have an order, or pages a size.
 * </ul>
 *
 * <p>Arrays are handed over, not copied: neither side changes one after it has crossed this
 * interface.
 */
public interface ConditionalObjectStore extends AutoCloseable {

  /** Reads a whole object, or nothing if the key is absent. */
  Optional<StoredObject> read(String key);

  /** Reads a whole object unless its version is still {@code known}. */
  ReadResult readIfChanged(String key, Version known);

  /**
   * Reads {@code length} bytes from {@code offset}, or nothing if the key is absent. If the object
   * ends sooner the result is shorter, down to no bytes at all.
   *
   * @param offset zero or more
   * @param length one or more
   */
  Optional<byte[]> readRange(String key, long offset, int length);

  /**
   * Writes an object if the key is absent. The body may be empty.
   *
   * @throws StoreException only if the write has not landed and never will. When in doubt, the
   *     result is {@link WriteResult.Unknown}
   */
  WriteResult create(String key, byte[] body);

  /**
   * Writes an object if the key's version is {@code expected}.
   *
   * @throws StoreException as {@link #create} does
   */
  WriteResult replace(String key, Version expected, byte[] body);

  /**
   * Deletes any number of keys, unconditionally. An absent key is no error. After a failure, some
   * of them may be gone.
   */
  void delete(List<String> keys);

  /**
   * Lists one page of the keys under a prefix, at any depth. Following the pages to the end gives,
   * at least once, every key that existed throughout, and none that was deleted beforehand.
   *
   * @param prefix empty, or ending in {@code /}
   * @param pageToken null for the first page, then the last page's {@link KeyPage#next}
   */
  KeyPage list(String prefix, @Nullable String pageToken);

  /** The limits that callers should keep to. They never change, and asking makes no request. */
  StoreLimits limits();

  /**
   * Whether every object is known to be encrypted at rest, because the service always does that or
   * because each write asks for it. Asking makes no request.
   */
  default boolean encryptsAtRest() {
    return false;
  }

  /**
   * Looks at the server and the bucket's settings, for {@code doctor} and for certificates. It
   * writes nothing. A setting that cannot be read is a finding, not an exception.
   *
   * @throws StoreException only if the server or the bucket cannot be reached at all
   */
  default StoreDescription describe() {
    Finding unseen =
        new Finding(Finding.Severity.UNSEEN, "bucket settings", "the adapter does not report them");
    return new StoreDescription(getClass().getName(), Optional.empty(), List.of(unseen), List.of());
  }

  /** Releases what the store made, and nothing that it was lent. Closing twice is harmless. */
  @Override
  void close();
}
