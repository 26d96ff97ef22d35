/**
 * The {@code minio:} store: a MinIO server, through minio-java. Start at {@link
 * io.okuri.minio.MinioStore}.
 */
@NullMarked
package io.okuri.minio;

import org.jspecify.annotations.NullMarked;
