/** What a manifest and the objects that it names say, as immutable values. Depends on no I/O. */
@NullMarked
package io.okuri.engine.model;

import org.jspecify.annotations.NullMarked;
