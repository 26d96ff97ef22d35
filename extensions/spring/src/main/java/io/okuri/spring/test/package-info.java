/** Testing an application's jobs, with no bucket and no sleeps. */
@NullMarked
package io.okuri.spring.test;

import org.jspecify.annotations.NullMarked;
