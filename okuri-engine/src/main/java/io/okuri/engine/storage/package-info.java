/**
 * A shard's objects in the bucket: the {@link io.okuri.engine.storage.ManifestStore} of manifests,
 * which changes, and the {@link io.okuri.engine.storage.ShardObjects} of uploads, which do not.
 */
@NullMarked
package io.okuri.engine.storage;

import org.jspecify.annotations.NullMarked;
