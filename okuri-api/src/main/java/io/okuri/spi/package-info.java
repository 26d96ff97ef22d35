/**
 * What an adapter implements: a {@link io.okuri.spi.ConditionalObjectStore}, and a {@link
 * io.okuri.spi.StoreProvider} that opens one from a URL.
 */
@NullMarked
package io.okuri.spi;

import org.jspecify.annotations.NullMarked;
