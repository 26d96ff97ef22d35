/** Internal: the properties, and the beans that they make. */
@NullMarked
package io.okuri.spring.autoconfigure;

import org.jspecify.annotations.NullMarked;
