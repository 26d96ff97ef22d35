/**
 * A server that speaks Amazon SQS's JSON protocol for the queues in one store. Start with {@link
 * io.okuri.sqs.SqsGateway}.
 *
 * <p>A request passes from the {@code Router} to an {@code Exchange}, which reads its body within
 * the {@code Budget} and has a {@code Gate} admit it. {@code Actions} then picks the code that
 * turns it into calls of okuri's public API.
 */
@NullMarked
package io.okuri.sqs;

import org.jspecify.annotations.NullMarked;
