/** A service that analyses documents in the background, and lets clients ask how it went. */
@NullMarked
package io.okuri.examples.documents;

import org.jspecify.annotations.NullMarked;
