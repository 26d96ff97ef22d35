package io.okuri.engine.format;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.okuri.UnsupportedFormatException;
import io.okuri.engine.manifest.CommitHistory;
import io.okuri.engine.manifest.CommitRecord;
import io.okuri.engine.manifest.Manifest;
import io.okuri.engine.queue.AdminOperations;
import io.okuri.engine.value.Bytes;
import io.okuri.engine.world.TestQueue;
import io.okuri.engine.world.World;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.junit.jupiter.api.Test;

/** A manifest with a section that only a later release knows. */
class SectionTest {
  private static final String KEY = "manifests/q/0.0";
  private static final Bytes PAYLOAD = Bytes.wrap(new byte[] {1, 2, 3});

  private final World world = new World();
  private final TestQueue queue = world.node().create("q");

  @Test
  void aCarriedOneIsCopiedThroughEveryCommit() {
    addSection(Optional.empty());

    queue.send("a", "b");
    assertThat(queue.drain()).containsExactly("a", "b");
    queue.operate(AdminOperations::purge);

    assertThat(world.manifest("q", 0).state().sections().carried())
        .containsExactly(Map.entry(77L, PAYLOAD));
  }

  @Test
  void aRequiredOneNamesItsReleaseAndNothingIsWrittenOrDeleted() {
    addSection(Optional.of("7.4"));
    byte[] before = world.bytes(KEY);

    // Its write is refused, and the manifest that would say whose commit won cannot be read.
    assertThatThrownBy(() -> queue.send("a")).hasMessageContaining("use okuri 7.4 or later");
    for (Runnable call :
        List.<Runnable>of(
            () -> queue.send("a"),
            () -> queue.receive(1),
            queue::gc,
            queue::delete,
            () -> world.node().create("q"),
            () -> world.node().salvage("q"),
            () -> world.node().delete("q"))) {
      assertThatThrownBy(call::run)
          .isInstanceOf(UnsupportedFormatException.class)
          .hasMessageContaining("use okuri 7.4 or later");
    }

    assertThat(world.keys("")).containsExactly(KEY);
    assertThat(world.bytes(KEY)).isEqualTo(before);
  }

  /** Commits a manifest whose empty list of sections, its last byte, is replaced. */
  private void addSection(Optional<String> requiredSince) {
    Manifest old = world.manifest("q", 0);
    CommitRecord later = new CommitRecord(1, old.sequence() + 1, 1, false, "");
    CommitHistory history =
        new CommitHistory(old.history().lineage(), 1, List.of(old.history().last(), later), 0);
    Bytes payload =
        ObjectFrame.MANIFEST
            .unwrap(KEY, ManifestCodec.encode(new Manifest(history, old.state())))
            .rest();
    ByteWriter out = new ByteWriter(256);
    out.raw(payload.slice(0, payload.length() - 1).buffer());
    out.varint(1);
    out.varint(77);
    out.optional(requiredSince, out::text);
    out.sized(PAYLOAD);
    world.overwrite(KEY, ObjectFrame.MANIFEST.wrap(2, out).shared());
  }
}
