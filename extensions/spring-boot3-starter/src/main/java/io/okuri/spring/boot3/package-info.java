/** Internal: what is particular to Spring Boot 3. The API is in {@code io.okuri.spring}. */
@NullMarked
package io.okuri.spring.boot3;

import org.jspecify.annotations.NullMarked;
