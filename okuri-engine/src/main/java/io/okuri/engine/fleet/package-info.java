/** Choosing a coordinator, connecting to it, and being it. */
@NullMarked
package io.okuri.engine.fleet;

import org.jspecify.annotations.NullMarked;
