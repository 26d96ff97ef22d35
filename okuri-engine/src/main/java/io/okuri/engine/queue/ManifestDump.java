package io.okuri.engine.queue;

import io.okuri.QueueName;
import io.okuri.engine.format.ManifestCodec;
import io.okuri.engine.format.ShardKeys;
import io.okuri.engine.hold.Hold;
import io.okuri.engine.lane.Extent;
import io.okuri.engine.lane.Lane;
import io.okuri.engine.manifest.CommitHistory;
import io.okuri.engine.manifest.CommitRecord;
import io.okuri.engine.manifest.Manifest;
import io.okuri.engine.manifest.ManifestState;
import io.okuri.engine.manifest.SettingsRules;
import io.okuri.engine.shard.Shard;
import io.okuri.engine.value.Positions;
import java.util.Collection;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Function;

/** Shows manifests to a person, as trees of plain values. */
final class ManifestDump {
  private ManifestDump() {}

  static Map<String, Object> of(QueueName name, List<Map<String, Object>> shards) {
    return new Tree().with("queue", name.value()).with("shards", shards).map;
  }

  static Map<String, Object> of(Shard shard) {
    Manifest manifest = shard.head().orElseThrow();
    CommitHistory history = manifest.history();
    ManifestState state = manifest.state();
    ShardKeys keys = shard.keys();
    return new Tree()
        .with("key", keys.manifest((int) (history.sequence() % history.ringSize())))
        .with("bytes", ManifestCodec.encode(manifest).length())
        .with("sequence", history.sequence())
        .with("ringSize", history.ringSize())
        .with("incarnation", state.definition().incarnation())
        .with("settings", SettingsRules.describe(state.settings()))
        .with("epoch", state.epoch())
        .with("purgeWatermark", state.watermark())
        .with("lanes", state.lanes(), lane -> lane(keys, lane))
        .with("holds", state.holds().entrySet(), entry -> hold(entry.getKey(), entry.getValue()))
        .with("recentDedupKeys", state.keys().recent().size())
        .with(
            "dedupKeyRuns",
            state.keys().runs(),
            run -> new Tree().with("key", keys.of(run.object())).with("keys", run.count()))
        .with("recentJobRecords", state.jobs().records().recent().size())
        .with(
            "jobRecordRuns",
            state.jobs().records().runs(),
            run ->
                new Tree()
                    .with("key", keys.of(run.object()))
                    .with("records", run.count())
                    .with("lastFinish", run.lastFinish().toString()))
        .with(
            "cancelled",
            state.jobs().cancelled().byToken().entrySet(),
            mark ->
                new Tree()
                    .with("token", mark.getKey())
                    .with("positions", mark.getValue().toString()))
        .with(
            "schedules",
            state.jobs().schedules(),
            schedule ->
                new Tree()
                    .with("name", schedule.name())
                    .with("next", schedule.cursor().next().toString()))
        .with(
            "quarantine",
            state.quarantine(),
            entry ->
                new Tree().with("key", keys.of(entry.object())).with("messages", entry.messages()))
        .with("unknownSections", List.copyOf(state.sections().carried().keySet()))
        .with("writers", history.writers(), ManifestDump::writer)
        .map;
  }

  private static Tree lane(ShardKeys keys, Lane lane) {
    return new Tree()
        .with("id", lane.id())
        .with("kind", lane.kind().name().toLowerCase(Locale.ROOT))
        .with("priority", lane.key().priority())
        .with(
            "group",
            lane.key().isMixed()
                ? "mixed"
                : lane.key().isOfOneGroup()
                    ? HexFormat.of().toHexDigits(lane.key().group())
                    : "none")
        .with("end", lane.end())
        .with("fresh", lane.fresh().toString())
        .with("extents", lane.extents(), extent -> extent(keys, extent));
  }

  private static Tree extent(ShardKeys keys, Extent extent) {
    Tree tree = new Tree().with("positions", extent.span().toString());
    return extent
        .object()
        .map(object -> tree.with("key", keys.of(object)))
        .orElseGet(() -> tree.with("inlineBytes", extent.inlineBytes()));
  }

  private static Tree hold(Hold hold, Positions positions) {
    Tree tree =
        new Tree()
            .with("status", hold.status().getClass().getSimpleName().toLowerCase(Locale.ROOT))
            .with("lane", hold.lane())
            .with("positions", positions.toString())
            .with("attempts", hold.attempts());
    if (!hold.hidden().isEmpty()) {
      tree.with("hiddenUntil", hold.hidden().end().toString());
    }
    return hold.status()
        .match(
            claimed ->
                tree.with("token", claimed.token())
                    .with("since", claimed.since().toString())
                    .with("holder", HexFormat.of().toHexDigits(claimed.holder().writer())),
            waiting -> tree,
            leaving -> tree.with("target", leaving.target().value()));
  }

  private static Tree writer(CommitRecord commit) {
    return new Tree()
        .with("id", HexFormat.of().toHexDigits(commit.writer()))
        .with("name", commit.name())
        .with("sequence", commit.sequence())
        .with("busy", commit.busy());
  }

  private static final class Tree {
    private final Map<String, Object> map = new LinkedHashMap<>();

    Tree with(String name, Object value) {
      map.put(name, value);
      return this;
    }

    <T> Tree with(String name, Collection<T> items, Function<T, Tree> show) {
      return with(name, items.stream().map(item -> show.apply(item).map).toList());
    }
  }
}
