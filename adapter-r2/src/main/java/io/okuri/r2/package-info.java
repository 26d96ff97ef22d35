/**
 * The {@code r2:} store: Cloudflare R2, as a thin layer over the {@code s3:} store. Start at {@link
 * io.okuri.r2.R2Store}.
 */
@NullMarked
package io.okuri.r2;

import org.jspecify.annotations.NullMarked;
