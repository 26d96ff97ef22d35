/**
 * SQS's JSON protocol: requests, replies, errors and limits. Internal: its classes are public only
 * to the gateway's other packages, and may change in any release.
 */
@NullMarked
package io.okuri.sqs.protocol;

import org.jspecify.annotations.NullMarked;
