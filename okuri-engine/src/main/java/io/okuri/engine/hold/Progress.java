package io.okuri.engine.hold;

/** How far a running job has got, in its handler's words. */
public record Progress(int percent, String note) {}
