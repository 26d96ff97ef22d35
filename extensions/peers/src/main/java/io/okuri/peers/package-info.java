/**
 * The connections between the nodes of a fleet. An application calls nothing here: it has this jar
 * on its class path, and sets {@link io.okuri.OkuriOptions#withPeers}.
 */
@NullMarked
package io.okuri.peers;

import org.jspecify.annotations.NullMarked;
