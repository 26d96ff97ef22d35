/**
 * The {@code gs:} store: Google Cloud Storage, through its SDK and its JSON API. Start at {@link
 * io.okuri.gcs.GcsStore}.
 */
@NullMarked
package io.okuri.gcs;

import org.jspecify.annotations.NullMarked;
