package io.okuri.spi;

import java.util.ServiceLoader;
import java.util.Set;

/**
 * Opens the stores of one URL scheme. {@link Stores} finds providers with {@link ServiceLoader}.
 *
 * <p>Every provider on the class path is instantiated to ask for its scheme, so a provider should
 * load no SDK class before {@link #open}.
 */
public interface StoreProvider {
  /** The scheme, in lower case: {@code s3} for {@code s3://bucket/prefix}. */
  String scheme();

  /** The names of the options that a URL may carry. Others are refused before {@link #open}. */
  Set<String> options();

  /**
   * Opens a store, which the caller closes. Nothing is written.
   *
   * @throws IllegalArgumentException if the URL or an option's value makes no sense
   */
  ConditionalObjectStore open(StoreUrl url);
}
