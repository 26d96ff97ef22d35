/**
 * What applications use. Start at {@link io.okuri.Okuri}.
 *
 * <p>A bad argument throws {@link java.lang.IllegalArgumentException} at once, from asynchronous
 * calls too, and writes nothing. Every other failure is an {@link io.okuri.OkuriException}.
 */
@NullMarked
package io.okuri;

import org.jspecify.annotations.NullMarked;
