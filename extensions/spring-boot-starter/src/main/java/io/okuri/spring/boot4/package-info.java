/** Internal: what is particular to Spring Boot 4. The API is in {@code io.okuri.spring}. */
@NullMarked
package io.okuri.spring.boot4;

import org.jspecify.annotations.NullMarked;
