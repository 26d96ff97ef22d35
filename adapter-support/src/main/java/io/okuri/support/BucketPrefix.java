package io.okuri.support;

import static java.util.Objects.requireNonNull;

/**
 * The part of a bucket that a store keeps to.
 *
 * @param scheme what errors call the store: {@code r2} for {@code r2://bucket/key}
 * @param root empty, or ending in {@code /}
 */
public record BucketPrefix(String scheme, String bucket, String root) {
  /** Whether a rule for the keys that start with {@code prefix} applies to any of the store's. */
  public boolean overlaps(String prefix) {
    return root.startsWith(prefix) || prefix.startsWith(root);
  }

  /** A store's key as the server knows it. */
  public String fullKey(String key) {
    return root + requireNonNull(key);
  }

  @Override
  public String toString() {
    return scheme + "://" + bucket + "/" + root;
  }
}
