/**
 * What applications use. Start at {@link io.okuri.Okuri}.
 *
 * <h2>Failures</h2>
 *
 * <p>A bad argument throws {@link java.lang.IllegalArgumentException} or {@link
 * java.lang.NullPointerException} at once, from asynchronous calls too, and writes nothing. A call
 * on a closed node fails with {@link java.lang.IllegalStateException}. Every other failure is an
 * {@link io.okuri.OkuriException}, such as a {@link io.okuri.StoreException} for an outage or a
 * denial.
 *
 * <p>An interrupt ends a blocking call with an {@code OkuriException}, and leaves the thread's flag
 * set. If the call had begun a change, that is an {@link io.okuri.UnknownOutcomeException}.
 *
 * <h2>Later releases</h2>
 *
 * <p>These rules hold for all of okuri's public packages.
 *
 * <ul>
 *   <li>A record keeps its components, and a sealed interface its cases.
 *   <li>What is marked {@link io.okuri.Internal} may change or go.
 *   <li>{@link io.okuri.StoreException.Kind}, {@link io.okuri.Finding.Severity}, {@link
 *       io.okuri.MessageState}, {@link io.okuri.JobStatus.State}, {@link
 *       io.okuri.JobChange.Outcome} and {@link io.okuri.OkuriListener.Request} may gain constants,
 *       so a switch on them needs a default. Other enums are closed.
 *   <li>An interface may gain default methods. In one that only okuri and test doubles implement,
 *       such as {@link io.okuri.MessageQueue}, the default may throw {@link
 *       java.lang.UnsupportedOperationException}.
 * </ul>
 */
@NullMarked
package io.okuri;

import org.jspecify.annotations.NullMarked;
