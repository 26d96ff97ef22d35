/** Internal: opening an application's queues, and sending to them. */
@NullMarked
package io.okuri.spring.queue;

import org.jspecify.annotations.NullMarked;
