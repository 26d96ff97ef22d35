package io.okuri;

/**
 * An object that is missing or does not match its checksums.
 *
 * @param key its key, relative to the store's prefix
 * @param problem what is wrong with it
 * @param messages how many unsettled messages cannot be read because of that
 */
public record Damage(String key, String problem, long messages) {}
