package io.okuri.spi;

/**
 * Identifies one state of one key: an ETag or a generation number. Only its store can interpret it.
 */
public record Version(String token) {
  /** Refuses an empty token. */
  public Version {
    if (token.isEmpty()) {
      throw new IllegalArgumentException("a version cannot be empty");
    }
  }
}
