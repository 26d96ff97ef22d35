/**
 * SQS's actions, as calls of okuri's public API. Internal: its classes are public only to the
 * gateway's other packages, and may change in any release.
 */
@NullMarked
package io.okuri.sqs.action;

import org.jspecify.annotations.NullMarked;
