package io.okuri.engine.transition;

import io.okuri.engine.model.Positions;

/** Positions of one lane that a claim has delivered, for the given time, under one token. */
public record Grant(long token, long lane, Positions positions, int attempt) {}
