package io.okuri.engine.model;

/**
 * A message in transit between segments. Its record is never re-encoded on the way, so its id, send
 * time, attributes and body survive every move.
 */
public record EncodedRecord(DeliveryMetadata metadata, Bytes record) {}
