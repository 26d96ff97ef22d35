/**
 * The commands that look up, cancel, retry and schedule jobs. Internal: its classes are public only
 * to the tool's other packages.
 */
@NullMarked
package io.okuri.cli.job;

import org.jspecify.annotations.NullMarked;
