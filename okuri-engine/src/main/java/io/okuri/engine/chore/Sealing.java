package io.okuri.engine.chore;

import io.okuri.engine.model.Extent;
import io.okuri.engine.model.Lane;
import io.okuri.engine.transition.Library;
import java.util.Comparator;

/** Moves the small batches that ride inside the manifest out to one segment. */
final class Sealing implements Chore {
  @Override
  public boolean isNeeded(Scene scene) {
    int riding = scene.state().lanes().stream().mapToInt(Lane::inlineBytes).sum();
    // A bulk send is about to lie unattended. Only what is in segments outlives a lost manifest.
    return riding >= (scene.afterBulkSend() ? 1 : scene.limits().sealBytes());
  }

  @Override
  public Work plan(Scene scene, Library library) {
    return scene.state().lanes().stream()
        .flatMap(lane -> Stretch.in(lane, extent -> extent.inlineBytes() > 0).stream())
        .max(Comparator.comparingInt(s -> s.extents().stream().mapToInt(Extent::inlineBytes).sum()))
        .orElseThrow()
        .rewrite(scene.state(), library);
  }
}
