/**
 * The stores that need no server: {@link io.okuri.local.DirectoryStore} in a directory, and {@link
 * io.okuri.local.MemoryStore} on the heap.
 */
@NullMarked
package io.okuri.local;

import org.jspecify.annotations.NullMarked;
