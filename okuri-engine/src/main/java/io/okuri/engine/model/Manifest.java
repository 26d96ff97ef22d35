package io.okuri.engine.model;

/** The sole authority on one shard, as of one commit. */
public record Manifest(CommitHistory history, ShardState state) {
  public long sequence() {
    return history.sequence();
  }
}
