/**
 * Decides which requests are served, by signature or by loopback address. Internal: its classes are
 * public only to the gateway's other packages, and may change in any release.
 */
@NullMarked
package io.okuri.sqs.auth;

import org.jspecify.annotations.NullMarked;
