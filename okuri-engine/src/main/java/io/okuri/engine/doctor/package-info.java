/**
 * Quick checks of a store, on scratch keys. They catch a store that is plainly unfit, in seconds.
 * Showing that one is fit is the conformance kit's job, and their rule numbers are the kit's.
 */
@NullMarked
package io.okuri.engine.doctor;

import org.jspecify.annotations.NullMarked;
