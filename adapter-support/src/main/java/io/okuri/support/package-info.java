/**
 * What okuri's own adapters share. It is internal: applications and other people's adapters must
 * not use it, and any release may change or remove any of it.
 */
@NullMarked
package io.okuri.support;

import org.jspecify.annotations.NullMarked;
