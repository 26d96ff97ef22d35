package io.okuri.simulation.check;

import java.util.List;

/** Manifests stay small, and once the queues are empty a {@code gc} leaves nothing else. */
final class BoundedRule extends Rule {
  BoundedRule(History history) {
    super("Bounded", history);
  }

  @Override
  void check() {
    history.events(Event.Collected.class).forEach(this::check);
  }

  private void check(Event.Collected bucket) {
    List<String> garbage = bucket.keys().stream().filter(key -> key.startsWith("data/")).toList();
    if (!garbage.isEmpty()) {
      findings.add("gc left %d objects, such as %s".formatted(garbage.size(), garbage.get(0)));
    }
    if (bucket.largestManifest() > history.guarantees().manifestBytes()) {
      findings.add(
          "a manifest had %d bytes, where %d are allowed"
              .formatted(bucket.largestManifest(), history.guarantees().manifestBytes()));
    }
  }
}
