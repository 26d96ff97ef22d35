package io.okuri.engine.manifest;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.okuri.engine.format.ManifestCodec;
import io.okuri.engine.lane.Extent;
import io.okuri.engine.lane.Lane;
import io.okuri.engine.value.Positions;
import io.okuri.engine.world.TestQueue;
import io.okuri.engine.world.World;
import java.util.List;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** Spoils a real manifest, which has one claimed message and one fresh, in each way. */
class ManifestInvariantsTest {
  private final World world = new World();
  private final TestQueue queue = world.node().create("q");
  private ManifestState sound;
  private Lane log;

  @BeforeEach
  void claimOneOfTwo() {
    queue.send("a", "b");
    queue.receiveOne();
    sound = world.manifest("q", 0).state();
    log = sound.log();
    ManifestInvariants.check(spoiled(log.fresh(), log.extents(), sound.nextToken()));
  }

  @Test
  void aPositionThatIsBothFreshAndHeld() {
    assertRefused(spoiled(Positions.range(0, 2), log.extents(), sound.nextToken()), "disjoint");
  }

  @Test
  void aPositionThatNoExtentCovers() {
    assertRefused(spoiled(log.fresh(), List.of(), sound.nextToken()), "extents cover");
  }

  @Test
  void aTokenThatWouldBeGrantedAgain() {
    long granted = sound.holds().keySet().iterator().next().status().token();

    assertRefused(spoiled(log.fresh(), log.extents(), granted), "tokens are below");
  }

  private ManifestState spoiled(Positions fresh, List<Extent> extents, long nextToken) {
    return new ManifestState(
        sound.definition(),
        sound.epoch(),
        nextToken,
        List.of(
            new Lane(
                log.id(),
                log.kind(),
                log.key(),
                false,
                log.end(),
                fresh,
                log.notDue(),
                log.successor(),
                extents)),
        sound.holds(),
        sound.keys(),
        sound.quarantine(),
        sound.sections());
  }

  /** A node that is handed the state fails its call rather than build on it. */
  private void assertRefused(ManifestState state, String rule) {
    byte[] stored =
        ManifestCodec.encode(new Manifest(world.manifest("q", 0).history(), state)).shared();
    world.overwrite("manifests/q/0.0", stored);
    TestQueue other = world.node().open("q");

    assertThatThrownBy(() -> other.setPaused(true))
        .hasMessageContainingAll(rule, "Nothing was written");
    assertThat(world.bytes("manifests/q/0.0")).isEqualTo(stored);
  }
}
