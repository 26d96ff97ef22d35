/**
 * What every command builds on: its context, option values, adapters and signals. Internal: its
 * classes are public only to the tool's other packages.
 */
@NullMarked
package io.okuri.cli.command;

import org.jspecify.annotations.NullMarked;
