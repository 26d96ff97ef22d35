/** Small values that the rest of the model is made of. */
@NullMarked
package io.okuri.engine.value;

import org.jspecify.annotations.NullMarked;
