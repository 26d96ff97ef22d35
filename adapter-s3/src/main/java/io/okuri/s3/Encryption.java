package io.okuri.s3;

import org.jspecify.annotations.Nullable;
import software.amazon.awssdk.services.s3.model.ServerSideEncryption;

/** How S3 is asked to encrypt what is written. What is null is left to the bucket's default. */
record Encryption(@Nullable ServerSideEncryption algorithm, @Nullable String kmsKeyId) {
  Encryption {
    if (kmsKeyId != null && algorithm == ServerSideEncryption.AES256) {
      throw new IllegalArgumentException("'kmsKeyId' needs sse=aws:kms, and AES256 takes no key");
    }
    if (kmsKeyId != null && algorithm == null) {
      algorithm = ServerSideEncryption.AWS_KMS;
    }
  }

  static ServerSideEncryption algorithmNamed(String name) {
    return switch (name) {
      case "AES256" -> ServerSideEncryption.AES256;
      case "aws:kms" -> ServerSideEncryption.AWS_KMS;
      case "aws:kms:dsse" -> ServerSideEncryption.AWS_KMS_DSSE;
      default ->
          throw new IllegalArgumentException("'sse' must be AES256, aws:kms or aws:kms:dsse");
    };
  }
}
