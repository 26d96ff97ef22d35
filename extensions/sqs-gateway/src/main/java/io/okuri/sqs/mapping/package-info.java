/**
 * Translates SQS's messages, attributes and tags to okuri's, and back. Internal: its classes are
 * public only to the gateway's other packages, and may change in any release.
 */
@NullMarked
package io.okuri.sqs.mapping;

import org.jspecify.annotations.NullMarked;
