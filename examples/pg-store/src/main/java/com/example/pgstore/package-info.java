/** The adapter that docs/adapters.md is built around. It uses only okuri's public API. */
@NullMarked
package com.example.pgstore;

import org.jspecify.annotations.NullMarked;
