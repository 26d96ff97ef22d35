/**
 * The {@code s3:} store: Amazon S3, or any server with its API and its conditional writes, through
 * the AWS SDK. Start at {@link io.okuri.s3.S3Store}.
 */
@NullMarked
package io.okuri.s3;

import org.jspecify.annotations.NullMarked;
