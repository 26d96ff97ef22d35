package io.okuri.simulation.check;

import java.util.List;

/** Manifests stay small, and once the queues are empty a {@code gc} leaves nothing else. */
final class Bounded extends Rule {
  Bounded(Ledger ledger) {
    super("Bounded", ledger);
  }

  @Override
  void check() {
    ledger.events(Event.Collected.class).forEach(this::check);
  }

  private void check(Event.Collected bucket) {
    List<String> garbage = bucket.keys().stream().filter(key -> key.startsWith("data/")).toList();
    if (!garbage.isEmpty()) {
      findings.add("gc left %d objects, such as %s".formatted(garbage.size(), garbage.get(0)));
    }
    if (bucket.largestManifest() > ledger.terms().manifestBytes()) {
      findings.add(
          "a manifest had %d bytes, where %d are allowed"
              .formatted(bucket.largestManifest(), ledger.terms().manifestBytes()));
    }
  }
}
