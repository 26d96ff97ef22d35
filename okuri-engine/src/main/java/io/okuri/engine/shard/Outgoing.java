package io.okuri.engine.shard;

import io.okuri.engine.model.Parcel;
import io.okuri.engine.transition.Append;
import java.util.Optional;
import java.util.UUID;

/** A message on its way into a shard. */
public record Outgoing(UUID id, Parcel parcel, Optional<Append.Key> key) {}
