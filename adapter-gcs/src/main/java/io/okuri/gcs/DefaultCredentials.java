package io.okuri.gcs;

import com.google.api.services.storage.StorageScopes;
import com.google.auth.Credentials;
import com.google.auth.oauth2.GoogleCredentials;
import io.okuri.support.Causes;
import java.io.IOException;
import java.net.URI;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Credentials that are looked up by the first request, within its deadline. Left to itself the SDK
 * looks when a client is built, and if it finds none, goes on anonymously without a word.
 */
final class DefaultCredentials extends Credentials {
  interface Lookup {
    GoogleCredentials find() throws IOException;
  }

  private static final Pattern BAD_FILE =
      Pattern.compile("^Error reading credential file from (environment|location) ");

  private final transient Lookup lookup;
  private transient @Nullable GoogleCredentials found;

  DefaultCredentials(Lookup lookup) {
    this.lookup = lookup;
  }

  /** Names a file of credentials that is set up and cannot be read. */
  static Optional<String> brokenSourceIn(Throwable e) {
    return Causes.find(e, BAD_FILE)
        .map(
            place ->
                place.equals("environment")
                    ? "the file that GOOGLE_APPLICATION_CREDENTIALS names"
                    : "the file that 'gcloud auth application-default login' writes");
  }

  @Override
  public Map<String, List<String>> getRequestMetadata(@Nullable URI uri) throws IOException {
    return found().getRequestMetadata(uri);
  }

  @Override
  public void refresh() throws IOException {
    found().refresh();
  }

  @Override
  public String getUniverseDomain() throws IOException {
    return found().getUniverseDomain();
  }

  @Override
  public String getAuthenticationType() {
    return "OAuth2";
  }

  @Override
  public boolean hasRequestMetadata() {
    return true;
  }

  @Override
  public boolean hasRequestMetadataOnly() {
    return true;
  }

  private synchronized GoogleCredentials found() throws IOException {
    if (found == null) {
      GoogleCredentials credentials = lookup.find();
      found =
          credentials.createScopedRequired()
              ? credentials.createScoped(StorageScopes.DEVSTORAGE_READ_WRITE)
              : credentials;
    }
    return found;
  }
}
