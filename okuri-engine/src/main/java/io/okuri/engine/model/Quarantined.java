package io.okuri.engine.model;

/** A damaged object that an operator set aside, with the number of messages that it cost. */
public record Quarantined(ObjectId object, long messages) {}
