package io.okuri;

/**
 * How a message came to be in a dead-letter queue.
 *
 * @param source the queue in which it failed
 * @param attempts how often it was delivered there
 * @param error why the last attempt failed, with the failure's causes, in 500 characters at most
 */
public record DeadLetter(QueueName source, int attempts, String error) {}
