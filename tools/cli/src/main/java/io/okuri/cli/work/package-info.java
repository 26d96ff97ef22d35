/**
 * The {@code work} command, which runs a program for each job. Internal: its classes are public
 * only to the tool's other packages.
 */
@NullMarked
package io.okuri.cli.work;

import org.jspecify.annotations.NullMarked;
