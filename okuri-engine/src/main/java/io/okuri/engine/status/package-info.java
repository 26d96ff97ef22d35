/** Explains to the person on call why a queue is or is not moving. It writes nothing. */
@NullMarked
package io.okuri.engine.status;

import org.jspecify.annotations.NullMarked;
