/** Runs many seeds, and reports on them. {@code docs/testing.md} is the manual. */
@NullMarked
package io.okuri.simulation;

import org.jspecify.annotations.NullMarked;
