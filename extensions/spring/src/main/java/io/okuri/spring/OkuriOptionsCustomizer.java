package io.okuri.spring;

import io.okuri.OkuriOptions;

/** A bean that changes the node's options, after the properties have been applied. */
@FunctionalInterface
public interface OkuriOptionsCustomizer {
  /** The options to use in place of these. */
  OkuriOptions customize(OkuriOptions options);
}
