/** What a node and its coordinator say to each other, and its encoding. */
@NullMarked
package io.okuri.engine.wire;

import org.jspecify.annotations.NullMarked;
