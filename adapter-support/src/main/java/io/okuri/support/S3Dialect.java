package io.okuri.support;

/**
 * How a service with S3's API differs from others.
 *
 * @param scheme what errors call the store: {@code r2} for {@code r2://bucket/key}
 * @param credentialsAdvice what to do when there are no credentials, as a command
 * @param objectAccess what credentials need to read, write, delete and list objects
 * @param settingsAccess what credentials need to read the bucket's settings
 * @param hasRegions whether the store has the option {@code region}
 * @param expectContinue whether each write asks before it sends its body. That costs a round trip,
 *     and three seconds with a server that does not answer
 */
public record S3Dialect(
    String scheme,
    String credentialsAdvice,
    String objectAccess,
    String settingsAccess,
    boolean hasRegions,
    boolean expectContinue) {
  /** Amazon S3, and the servers that copy it. */
  public static final S3Dialect AMAZON =
      new S3Dialect(
          "s3",
          "set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, use an AWS role, or sign in to a profile"
              + " with 'aws login' or 'aws sso login'",
          "s3:GetObject, PutObject, DeleteObject and ListBucket",
          "s3:GetBucketVersioning and GetLifecycleConfiguration",
          /* hasRegions= */ true,
          /* expectContinue= */ true);

  /** The same API under another scheme, with credentials from somewhere else. */
  public S3Dialect as(String otherScheme, String otherAdvice) {
    return new S3Dialect(
        otherScheme, otherAdvice, objectAccess, settingsAccess, hasRegions, expectContinue);
  }
}
