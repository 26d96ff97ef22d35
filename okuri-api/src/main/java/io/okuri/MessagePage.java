package io.okuri;

import java.util.List;
import java.util.Optional;

/** One page of a search. */
public interface MessagePage {
  /** The messages that were found. A page that is not the last may have few, or none. */
  List<QueuedMessage> messages();

  /**
   * The token that asks any node for the next page, unless this is the last. It is safe in a URL.
   */
  Optional<String> next();
}
