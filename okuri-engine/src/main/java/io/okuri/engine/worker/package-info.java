/**
 * A worker's logic: how much to claim, what to run, when to renew and how to settle. It runs on the
 * node's loop, and reaches the handler only through a {@link io.okuri.engine.worker.HandlerRunner}.
 */
@NullMarked
package io.okuri.engine.worker;

import org.jspecify.annotations.NullMarked;
