package io.okuri.engine.commit;

import io.okuri.engine.context.BackgroundWork;
import io.okuri.engine.context.NodeContext;
import io.okuri.engine.storage.ManifestStore;
import io.okuri.engine.storage.ShardObjects;

/** What all of a node's work on one shard shares. */
public record ShardContext(
    NodeContext node,
    ManifestStore manifests,
    ShardObjects objects,
    GroupCommitter committer,
    ShardUplink uplink,
    Forwarder forwarder,
    BackgroundWork background) {}
