/**
 * The tool's streams, output formats, failures and exit codes. Internal: its classes are public
 * only to the tool's other packages.
 */
@NullMarked
package io.okuri.cli.console;

import org.jspecify.annotations.NullMarked;
