/**
 * The rearrangements that keep a manifest small. Each is planned here as a pure function, which
 * gives an object to upload and the transition that puts it in place. Any node may do any of them,
 * and none changes which messages there are.
 */
@NullMarked
package io.okuri.engine.chore;

import org.jspecify.annotations.NullMarked;
