/** A fleet under load whose coordinators, which are real processes, are killed and stopped. */
@NullMarked
package io.okuri.benchmarks.failover;

import org.jspecify.annotations.NullMarked;
