/**
 * The {@code azure:} store: Azure Blob Storage, with or without a hierarchical namespace, through
 * Microsoft's SDK. Start at {@link io.okuri.azure.AzureStore}.
 */
@NullMarked
package io.okuri.azure;

import org.jspecify.annotations.NullMarked;
