/**
 * The engine's way to other nodes. It is exported to {@code okuri-peers} alone, is no part of the
 * public API, and may change in any release.
 */
@NullMarked
package io.okuri.engine.transport;

import org.jspecify.annotations.NullMarked;
