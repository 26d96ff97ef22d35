/** Internal: what each page shows, and what each form does. */
@NullMarked
package io.okuri.console.page;

import org.jspecify.annotations.NullMarked;
