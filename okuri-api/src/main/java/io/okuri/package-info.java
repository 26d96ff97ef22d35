/**
 * What applications use. Start at {@link io.okuri.Okuri}.
 *
 * <p>A bad argument throws {@link java.lang.IllegalArgumentException} at once, from asynchronous
 * calls too, and writes nothing. Every other failure is an {@link io.okuri.OkuriException}.
 *
 * <p>Later releases may add components to the records here, keeping their old constructors, and
 * default methods to the interfaces.
 */
@NullMarked
package io.okuri;

import org.jspecify.annotations.NullMarked;
