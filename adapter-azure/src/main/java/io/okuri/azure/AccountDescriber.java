package io.okuri.azure;

import static io.okuri.Finding.Severity.OK;
import static io.okuri.Finding.Severity.UNSEEN;
import static io.okuri.Finding.Severity.WARNING;

import com.azure.core.http.HttpHeaderName;
import com.azure.core.http.HttpHeaders;
import com.azure.core.http.rest.PagedResponse;
import com.azure.storage.blob.models.BlobItem;
import com.azure.storage.blob.models.BlobRetentionPolicy;
import com.azure.storage.blob.models.BlobServiceProperties;
import io.okuri.Finding;
import io.okuri.StoreException;
import io.okuri.spi.StoreDescription;
import java.time.Instant;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeParseException;
import java.util.List;
import java.util.Optional;

/** Puts into words what the Blob service shows of a storage account, and what it does not. */
final class AccountDescriber {
  private static final String SOFT_DELETE = "soft delete";

  private static final Finding EXPIRY =
      new Finding(
          UNSEEN,
          "expiry rules",
          "the Blob service does not show them; see that no rule in 'az storage account"
              + " management-policy show' deletes or archives blobs under the prefix");

  private static final String FAILOVER =
      "Geo-replication is asynchronous: an unplanned failover of the storage account loses its"
          + " latest commits.";

  private AccountDescriber() {}

  /** Describes the server that sent a listing of the store's prefix. */
  static StoreDescription of(String address, PagedResponse<BlobItem> listing, Finding softDelete) {
    HttpHeaders headers = listing.getHeaders();
    String name = headers.getValue(HttpHeaderName.SERVER);
    return new StoreDescription(
        (name == null ? "an unnamed server" : name) + " at " + address,
        Optional.ofNullable(headers.getValue(HttpHeaderName.DATE)).flatMap(AccountDescriber::time),
        List.of(versioning(listing.getValue()), softDelete, EXPIRY),
        List.of(FAILOVER));
  }

  /** A version id proves that versioning was on. Its lack proves nothing of the next write. */
  static Finding versioning(List<BlobItem> blobs) {
    return blobs.stream().anyMatch(blob -> blob.getVersionId() != null)
        ? new Finding(
            WARNING,
            "versioning",
            "blobs here have versions, so every replaced manifest is kept and billed; turn off"
                + " blob versioning for the storage account")
        : new Finding(
            UNSEEN,
            "versioning",
            "no blob here has a version, but the Blob service does not show the setting; see"
                + " 'az storage account blob-service-properties show'");
  }

  static Finding softDelete(BlobServiceProperties properties) {
    BlobRetentionPolicy retention = properties.getDeleteRetentionPolicy();
    if (retention == null || !retention.isEnabled()) {
      return new Finding(OK, SOFT_DELETE, "off");
    }
    return new Finding(
        WARNING,
        SOFT_DELETE,
        ("every replaced manifest is kept and billed for %d days; turn off soft delete for blobs"
                + " in the storage account")
            .formatted(retention.getDays()));
  }

  static Finding softDeleteUnseen(StoreException failure) {
    String detail =
        failure.kind() == StoreException.Kind.FORBIDDEN
            ? "the credentials may not read the account's settings, which takes"
                + " Microsoft.Storage/storageAccounts/blobServices/read"
            : String.valueOf(failure.getMessage());
    return new Finding(UNSEEN, SOFT_DELETE, detail);
  }

  private static Optional<Instant> time(String date) {
    try {
      return Optional.of(DateTimeFormatter.RFC_1123_DATE_TIME.parse(date, Instant::from));
    } catch (DateTimeParseException e) {
      return Optional.empty();
    }
  }
}
