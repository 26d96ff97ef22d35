/**
 * The kit that certifies an adapter and its backend. An adapter's tests extend {@link
 * io.okuri.conformance.StoreConformance}, and a program uses {@link
 * io.okuri.conformance.Certifier}. Both run the same numbered rules, which neither can change. A
 * later release may add rules, but only for what the SPI already promises.
 */
@NullMarked
package io.okuri.conformance;

import org.jspecify.annotations.NullMarked;
