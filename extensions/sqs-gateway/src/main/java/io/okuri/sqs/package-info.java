/**
 * A server that speaks Amazon SQS's JSON protocol for the queues in one store. Start with {@link
 * io.okuri.sqs.SqsGateway}. The packages below this one are internal.
 *
 * <p>A request passes from the {@code RequestRouter} to an {@code SqsExchange}, which reads its
 * body within the {@code MemoryBudget} and has an {@code Authenticator} admit it. {@code
 * ActionTable} then picks the code that turns it into calls of okuri's public API.
 */
@NullMarked
package io.okuri.sqs;

import org.jspecify.annotations.NullMarked;
