/**
 * The commands that create, configure, inspect, repair and delete queues. Internal: its classes are
 * public only to the tool's other packages.
 */
@NullMarked
package io.okuri.cli.admin;

import org.jspecify.annotations.NullMarked;
