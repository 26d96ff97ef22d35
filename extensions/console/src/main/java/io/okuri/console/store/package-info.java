/** Internal: reading and changing queues, with shared answers and bounded waits. */
@NullMarked
package io.okuri.console.store;

import org.jspecify.annotations.NullMarked;
