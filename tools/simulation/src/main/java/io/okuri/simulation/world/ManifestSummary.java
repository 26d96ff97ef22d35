package io.okuri.simulation.world;

import static java.util.stream.Collectors.joining;

import io.okuri.engine.hold.Hold;
import io.okuri.engine.lane.Extent;
import io.okuri.engine.lane.Lane;
import io.okuri.engine.manifest.Manifest;
import io.okuri.engine.manifest.ManifestState;
import io.okuri.engine.value.Positions;
import java.util.Map;

/** A manifest on one line of a trace. */
final class ManifestSummary {
  private ManifestSummary() {}

  static String of(Manifest manifest) {
    ManifestState state = manifest.state();
    return "commit %d by %s: %s #%d, format %d, epoch %d, lanes [%s], holds [%s], %d keys and %d runs of them, %s"
        .formatted(
            manifest.sequence(),
            manifest.history().last().name(),
            state.definition().phase(),
            state.definition().incarnation(),
            state.settings().format(),
            state.epoch(),
            state.lanes().stream().map(ManifestSummary::of).collect(joining("; ")),
            state.holds().entrySet().stream().map(ManifestSummary::of).collect(joining("; ")),
            state.keys().recent().size(),
            state.keys().runs().size(),
            state.sections().totals());
  }

  private static String of(Lane lane) {
    return "%d (%s, priority %d, group %x): fresh {%s} in %s"
        .formatted(
            lane.id(),
            lane.kind(),
            lane.key().priority(),
            lane.key().group(),
            lane.fresh(),
            lane.extents().stream().map(ManifestSummary::of).collect(joining(" ")));
  }

  private static String of(Extent extent) {
    return extent.content().getClass().getSimpleName().substring(0, 1) + extent.span();
  }

  private static String of(Map.Entry<Hold, Positions> entry) {
    Hold hold = entry.getKey();
    return "%s %d of %d {%s} attempt %d"
        .formatted(
            hold.status().getClass().getSimpleName(),
            hold.status().token(),
            hold.lane(),
            entry.getValue(),
            hold.attempts());
  }
}
