/**
 * Where messages are kept: lanes, their extents, and what a segment and its index say of each
 * message.
 */
@NullMarked
package io.okuri.engine.lane;

import org.jspecify.annotations.NullMarked;
