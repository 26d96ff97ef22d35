/** Internal: requests, templates and assets. */
@NullMarked
package io.okuri.console.web;

import org.jspecify.annotations.NullMarked;
