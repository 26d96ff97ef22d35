/**
 * Moves messages between queues: dead letters, and redrives. The source marks a message as leaving,
 * any node sends it to the target under a dedup key, and the source then retires it.
 */
@NullMarked
package io.okuri.engine.move;

import org.jspecify.annotations.NullMarked;
