package io.okuri.spring.worker;

import io.okuri.Handler;
import io.okuri.HandlerInterceptor;
import io.okuri.Job;
import java.util.List;

/**
 * A worker that the application's code asks for.
 *
 * @param source what to blame for a bad setting
 * @param concurrency what the code says, or 0
 * @param batchSize likewise
 * @param interceptors those that go inside the application's own
 */
record WorkerDefinition(
    String source,
    String queue,
    boolean batch,
    int concurrency,
    int batchSize,
    Handler<List<Job>> handler,
    List<HandlerInterceptor> interceptors) {}
