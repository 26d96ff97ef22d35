/**
 * Keeps a manifest small and deletes garbage. Each {@link
 * io.okuri.engine.maintenance.MaintenanceTask} is a pure function, which gives an object to upload
 * and the transition that puts it in place. Any node may run any of them, and none changes which
 * messages there are.
 */
@NullMarked
package io.okuri.engine.maintenance;

import org.jspecify.annotations.NullMarked;
