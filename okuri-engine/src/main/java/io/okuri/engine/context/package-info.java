/** What the queues of one node share: its ports, options, quotas and unfinished work. */
@NullMarked
package io.okuri.engine.context;

import org.jspecify.annotations.NullMarked;
