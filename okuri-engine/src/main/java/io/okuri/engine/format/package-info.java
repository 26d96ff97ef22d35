/**
 * The stored format: model values to bytes and back, and the keys that they are kept under. Any
 * bytes give a value or an error that names the key. {@code docs/format.md} is the specification.
 */
@NullMarked
package io.okuri.engine.format;

import org.jspecify.annotations.NullMarked;
