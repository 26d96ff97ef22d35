/**
 * Helpers for futures and hashes. Internal: its classes are public only to the gateway's other
 * packages, and may change in any release.
 */
@NullMarked
package io.okuri.sqs.util;

import org.jspecify.annotations.NullMarked;
