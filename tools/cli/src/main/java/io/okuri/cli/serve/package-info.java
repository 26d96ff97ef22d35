/**
 * The commands that serve other processes: {@code serve} and {@code coordinate}. Internal: its
 * classes are public only to the tool's other packages.
 */
@NullMarked
package io.okuri.cli.serve;

import org.jspecify.annotations.NullMarked;
