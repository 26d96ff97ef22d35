/**
 * The HTTP server: connections, routing, reading bodies and writing replies. Internal: its classes
 * are public only to the gateway's other packages, and may change in any release.
 */
@NullMarked
package io.okuri.sqs.http;

import org.jspecify.annotations.NullMarked;
