/**
 * Finds and reads a manifest's messages, as pure functions of it and the objects that it names.
 * Nothing here changes a queue.
 */
@NullMarked
package io.okuri.engine.read;

import org.jspecify.annotations.NullMarked;
