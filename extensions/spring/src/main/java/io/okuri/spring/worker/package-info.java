/** Internal: finding annotated methods, and running workers that call them. */
@NullMarked
package io.okuri.spring.worker;

import org.jspecify.annotations.NullMarked;
