/**
 * The {@code serve} command, which runs the SQS gateway. Internal: its classes are public only to
 * the tool's other packages.
 */
@NullMarked
package io.okuri.cli.serve;

import org.jspecify.annotations.NullMarked;
