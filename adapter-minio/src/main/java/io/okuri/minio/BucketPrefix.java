package io.okuri.minio;

/**
 * The part of a bucket that a store keeps to.
 *
 * @param root empty, or ending in {@code /}
 */
record BucketPrefix(String bucket, String root) {
  /** Whether a rule for the keys that start with {@code prefix} applies to any of the store's. */
  boolean overlaps(String prefix) {
    return root.startsWith(prefix) || prefix.startsWith(root);
  }

  String urlOf(String fullKey) {
    return "minio://" + bucket + "/" + fullKey;
  }
}
