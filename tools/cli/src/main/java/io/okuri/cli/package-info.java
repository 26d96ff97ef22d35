/**
 * The {@code okuri} command, built on the public API alone.
 *
 * <p>{@link io.okuri.cli.Main} turns the process into a {@code Shell}. {@code Cli} parses the
 * arguments into one {@code Action}, runs it in a {@code Context}, and turns whatever it throws
 * into a {@code Failure}: one line, and an exit code. A new command is a new action, listed in
 * {@code Grammar}.
 */
@NullMarked
package io.okuri.cli;

import org.jspecify.annotations.NullMarked;
