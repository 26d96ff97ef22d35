/**
 * What all requests share: open queues, the memory budget, metrics and readiness. Internal: its
 * classes are public only to the gateway's other packages, and may change in any release.
 */
@NullMarked
package io.okuri.sqs.state;

import org.jspecify.annotations.NullMarked;
