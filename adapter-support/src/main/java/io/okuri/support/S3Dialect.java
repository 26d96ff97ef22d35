package io.okuri.support;

/**
 * How a service with S3's API differs from others, for the adapters that share the S3 client.
 *
 * @param scheme what errors call the store: {@code r2} for {@code r2://bucket/key}
 * @param credentialsAdvice what to do when there are no credentials, as a command
 * @param objectAccess what credentials need to read, write, delete and list objects
 * @param settingsAccess what credentials need to read the bucket's settings
 * @param contentMd5 whether each write carries its body's MD5, so that the server refuses a body
 *     that it has misread
 * @param expectContinue whether each write asks before it sends its body. That costs a round trip,
 *     and three seconds with a server that does not answer
 */
public record S3Dialect(
    String scheme,
    String credentialsAdvice,
    String objectAccess,
    String settingsAccess,
    boolean contentMd5,
    boolean expectContinue) {

  /** Without MD5, which directory buckets refuse. */
  public static final S3Dialect AMAZON =
      new S3Dialect(
          "s3",
          "set AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY, or use an AWS profile or role",
          "s3:GetObject, PutObject, DeleteObject and ListBucket",
          "s3:GetBucketVersioning and GetLifecycleConfiguration",
          /* contentMd5= */ false,
          /* expectContinue= */ true);
}
