/**
 * Meters from {@link io.okuri.micrometer.OkuriMetrics}, and traces from {@link
 * io.okuri.micrometer.OkuriObservations}. Either works without the other.
 */
@NullMarked
package io.okuri.micrometer;

import org.jspecify.annotations.NullMarked;
