/** The ports as production has them. No other package starts a thread or reads a real clock. */
@NullMarked
package io.okuri.engine.runtime;

import org.jspecify.annotations.NullMarked;
