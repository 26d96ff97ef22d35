package io.okuri.engine.send;

import io.okuri.engine.lane.EncodedRecord;
import io.okuri.engine.lane.LaneKey;
import io.okuri.engine.transition.Append;
import java.util.Optional;
import java.util.UUID;

/** A message on its way into a shard. */
public record OutgoingMessage(
    UUID id, EncodedRecord encoded, Optional<Append.Key> key, LaneKey lane) {}
