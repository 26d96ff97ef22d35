package io.okuri.engine.model;

import java.time.Instant;
import java.util.Map;
import java.util.UUID;

/** A message's record, decoded. */
public record Letter(UUID id, Instant sentAt, Map<String, String> attributes, Bytes body) {}
