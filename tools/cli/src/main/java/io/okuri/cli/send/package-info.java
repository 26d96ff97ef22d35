/**
 * The {@code send} command: reading messages from arguments or lines, and sending them. Internal:
 * its classes are public only to the tool's other packages.
 */
@NullMarked
package io.okuri.cli.send;

import org.jspecify.annotations.NullMarked;
