package io.okuri.s3;

import io.okuri.support.S3Dialect;

/**
 * The part of a bucket that a store keeps to.
 *
 * @param root empty, or ending in {@code /}
 */
record BucketPrefix(S3Dialect dialect, String bucket, String root) {
  /** Whether a rule for the keys that start with {@code prefix} applies to any of the store's. */
  boolean overlaps(String prefix) {
    return root.startsWith(prefix) || prefix.startsWith(root);
  }

  String urlOf(String fullKey) {
    return dialect.scheme() + "://" + bucket + "/" + fullKey;
  }
}
