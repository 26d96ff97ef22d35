package io.okuri.spi;

import java.util.List;
import java.util.Optional;

/**
 * One page of a listing. It may be empty even though more follow.
 *
 * @param keys whole keys, relative to the store's prefix, in any order
 * @param next the token of the next page, if there is one
 */
public record KeyPage(List<String> keys, Optional<String> next) {
  /** Copies the keys. */
  public KeyPage {
    keys = List.copyOf(keys);
  }
}
