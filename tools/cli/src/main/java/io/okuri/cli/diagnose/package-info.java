/**
 * The commands that test a store: {@code doctor}, {@code certify} and {@code bench}. Internal: its
 * classes are public only to the tool's other packages.
 */
@NullMarked
package io.okuri.cli.diagnose;

import org.jspecify.annotations.NullMarked;
