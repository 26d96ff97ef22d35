package io.okuri.engine.manifest;

/** The sole authority on one shard, as of one commit. */
public record Manifest(CommitHistory history, ManifestState state) {
  public long sequence() {
    return history.sequence();
  }
}
