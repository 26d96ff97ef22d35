/**
 * The web console: {@link ConsoleServlet} to mount it, and {@link ConsoleServer} to run it alone.
 * The packages below this one are internal.
 */
@NullMarked
package io.okuri.console;

import org.jspecify.annotations.NullMarked;
