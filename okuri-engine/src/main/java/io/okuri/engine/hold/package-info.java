/**
 * What is in flight: holds, receipts and leases, and the state by which claims are shared out and
 * limited.
 */
@NullMarked
package io.okuri.engine.hold;

import org.jspecify.annotations.NullMarked;
