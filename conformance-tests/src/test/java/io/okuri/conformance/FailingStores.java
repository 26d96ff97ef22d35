package io.okuri.conformance;

import io.okuri.StoreException;
import io.okuri.StoreException.Kind;
import io.okuri.spi.KeyPage;
import io.okuri.spi.ReadResult;
import io.okuri.spi.StoredObject;
import io.okuri.spi.Version;
import io.okuri.spi.WriteResult;
import java.util.List;
import java.util.Optional;

/** Clients for the hooks: one that fails as it should, and others that hide it in one way each. */
final class FailingStores {
  private FailingStores() {}

  static List<BrokenStores.Case> broken(int rule, Kind kind) {
    SoundStore shared = new SoundStore();
    return List.of(
        new BrokenStores.Case(
            rule, new SoundStore(), new ReadsAsAbsent(kind, "present"), "a read by a"),
        new BrokenStores.Case(
            rule, new SoundStore(), new ReadsAsAbsent(kind, "absent"), "a read by a"),
        new BrokenStores.Case(
            rule, new SoundStore(), new PollsAsAbsent(kind), "a conditional read"),
        new BrokenStores.Case(
            rule, new SoundStore(), new ReadsRangesAsAbsent(kind), "a read by range"),
        new BrokenStores.Case(rule, new SoundStore(), new ListsNothing(kind), "0 keys"),
        new BrokenStores.Case(rule, new SoundStore(), new RefusesWrites(kind), "refused"),
        new BrokenStores.Case(rule, new SoundStore(), new DeletesQuietly(kind), "no error"),
        new BrokenStores.Case(
            rule, shared, new WritesAndThrows(kind, shared), "a write that threw"));
  }

  /** Fails every request. */
  static class Truthful extends SoundStore {
    private final Kind kind;

    Truthful(Kind kind) {
      this.kind = kind;
    }

    @Override
    public Optional<StoredObject> read(String key) {
      throw failure();
    }

    @Override
    public ReadResult readIfChanged(String key, Version known) {
      throw failure();
    }

    @Override
    public Optional<byte[]> readRange(String key, long offset, int length) {
      throw failure();
    }

    @Override
    public void delete(List<String> keys) {
      throw failure();
    }

    @Override
    public KeyPage list(String prefix, String pageToken) {
      throw failure();
    }

    @Override
    WriteResult write(ConditionalWrite write) {
      throw failure();
    }

    final StoreException failure() {
      return new StoreException(kind, "the server said no");
    }
  }

  private static final class ReadsAsAbsent extends Truthful {
    private final String affected;

    ReadsAsAbsent(Kind kind, String affected) {
      super(kind);
      this.affected = affected;
    }

    @Override
    public Optional<StoredObject> read(String key) {
      return key.endsWith(affected) ? Optional.empty() : super.read(key);
    }
  }

  private static final class PollsAsAbsent extends Truthful {
    PollsAsAbsent(Kind kind) {
      super(kind);
    }

    @Override
    public ReadResult readIfChanged(String key, Version known) {
      return new ReadResult.Absent();
    }
  }

  private static final class ReadsRangesAsAbsent extends Truthful {
    ReadsRangesAsAbsent(Kind kind) {
      super(kind);
    }

    @Override
    public Optional<byte[]> readRange(String key, long offset, int length) {
      return Optional.empty();
    }
  }

  private static final class ListsNothing extends Truthful {
    ListsNothing(Kind kind) {
      super(kind);
    }

    @Override
    public KeyPage list(String prefix, String pageToken) {
      return new KeyPage(List.of(), Optional.empty());
    }
  }

  private static final class RefusesWrites extends Truthful {
    RefusesWrites(Kind kind) {
      super(kind);
    }

    @Override
    WriteResult write(ConditionalWrite write) {
      return REFUSED;
    }
  }

  private static final class DeletesQuietly extends Truthful {
    DeletesQuietly(Kind kind) {
      super(kind);
    }

    @Override
    public void delete(List<String> keys) {}
  }

  private static final class WritesAndThrows extends Truthful {
    private final SoundStore bucket;

    WritesAndThrows(Kind kind, SoundStore bucket) {
      super(kind);
      this.bucket = bucket;
    }

    @Override
    WriteResult write(ConditionalWrite write) {
      bucket.write(write);
      throw failure();
    }
  }
}
