/**
 * The {@code okuri} command, built on the public API alone.
 *
 * <p>{@link io.okuri.cli.Main} turns the process into a {@code CallerEnvironment}. {@code Cli}
 * parses the arguments into one {@code Subcommand}, runs it in a {@code CommandContext}, and turns
 * whatever it throws into a {@code CommandFailure}: one line, and an exit code. A new command is a
 * new {@code Subcommand}, listed in {@code CommandParser}. The packages below this one are
 * internal.
 */
@NullMarked
package io.okuri.cli;

import org.jspecify.annotations.NullMarked;
