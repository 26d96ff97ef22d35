/**
 * Takes a node's receives through polling and a claim to the messages, and settles their receipts.
 */
@NullMarked
package io.okuri.engine.receive;

import org.jspecify.annotations.NullMarked;
