package io.okuri.azure;

import com.azure.core.credential.AzureNamedKeyCredential;
import com.azure.core.credential.AzureSasCredential;
import com.azure.core.credential.TokenCredential;
import com.azure.identity.DefaultAzureCredentialBuilder;
import com.azure.storage.blob.BlobServiceClient;
import com.azure.storage.blob.BlobServiceClientBuilder;
import com.microsoft.aad.msal4j.MsalServiceException;
import io.okuri.support.Causes;
import io.okuri.support.CredentialErrors;
import io.okuri.support.HttpError;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.regex.Pattern;

/** A way to sign requests. Some ways also say which storage account they are for. */
sealed interface AzureCredentials {
  String VARIABLE = "AZURE_STORAGE_CONNECTION_STRING";

  /** The environment's connection string, or else Azure's default chain. */
  static AzureCredentials from(Map<String, String> environment, Supplier<HttpTransport> forTokens) {
    String text = environment.getOrDefault(VARIABLE, "");
    return text.isBlank()
        ? new Token(() -> new DefaultAzureCredentialBuilder().httpClient(forTokens.get()).build())
        : ConnectionString.parse(VARIABLE, text);
  }

  /** Explains why none of these ways could sign a request. */
  static CredentialErrors errors(Duration timeout) {
    String advice = "set %s, run 'az login', or use a managed identity".formatted(VARIABLE);
    return new CredentialErrors(
        advice, timeout, AzureCredentials::tokenReplyIn, AzureCredentials::brokenSourceIn);
  }

  /** A chain passes over a source that is not set up, and stops with these words at one that is. */
  private static Optional<String> brokenSourceIn(Throwable e) {
    return Causes.find(
            e, Pattern.compile("\\b(\\w{1,64}Credential) authentication failed\\. Error"))
        .map(source -> "the settings of Azure's " + source + ", and any file that they name");
  }

  /** Entra ID's own code is only in its words. MSAL drops the status of {@code invalid_grant}. */
  private static Optional<HttpError> tokenReplyIn(Throwable e) {
    Optional<String> code = Causes.find(e, Pattern.compile("\\b(AADSTS\\d{1,10})\\b"));
    return Causes.cause(e, MsalServiceException.class)
        .map(MsalServiceException::statusCode)
        .or(() -> CredentialErrors.statusIn(e).map(HttpError::status))
        .or(() -> code.map(any -> 400))
        .map(status -> new HttpError(status, code.orElse(""), ""));
  }

  /** The address of an account in Azure's public cloud. */
  static String addressOf(String account) {
    return "https://" + account + ".blob.core.windows.net";
  }

  void applyTo(BlobServiceClientBuilder client);

  /** The only account that these are good for, if they tell. */
  default Optional<Account> account() {
    return Optional.empty();
  }

  /** A storage account, and where its Blob service is. */
  record Account(String name, String address) {}

  /** Microsoft Entra ID. The source is made only once the other settings have been checked. */
  record Token(Supplier<TokenCredential> source) implements AzureCredentials {
    @Override
    public void applyTo(BlobServiceClientBuilder client) {
      client.credential(source.get());
    }
  }

  /** A shared access signature. */
  record Signature(AzureSasCredential signature) implements AzureCredentials {
    @Override
    public void applyTo(BlobServiceClientBuilder client) {
      client.credential(signature);
    }
  }

  /** An account's name, with one of its keys. */
  record Key(AzureNamedKeyCredential key) implements AzureCredentials {
    @Override
    public void applyTo(BlobServiceClientBuilder client) {
      client.credential(key);
    }

    @Override
    public Optional<Account> account() {
      String name = key.getAzureNamedKey().getName();
      return Optional.of(new Account(name, addressOf(name)));
    }
  }

  /** Not a record, which would print its secret. */
  final class ConnectionString implements AzureCredentials {
    private final String text;
    private final Account account;

    private ConnectionString(String text, Account account) {
      this.text = text;
      this.account = account;
    }

    /** Checks a connection string, which an error calls by the name of its {@code source}. */
    static ConnectionString parse(String source, String text) {
      BlobServiceClient parsed;
      try {
        // The SDK's parser is public only by way of a client, which is given no means to send.
        parsed =
            new BlobServiceClientBuilder()
                .connectionString(text.strip())
                .httpClient(
                    request -> {
                      throw new UnsupportedOperationException();
                    })
                .buildClient();
      } catch (RuntimeException mayRepeatTheSecret) {
        throw new IllegalArgumentException(
            source
                + " is not a connection string: it needs AccountName and AccountKey, or"
                + " BlobEndpoint and SharedAccessSignature");
      }
      return new ConnectionString(
          text.strip(), new Account(parsed.getAccountName(), parsed.getAccountUrl()));
    }

    @Override
    public void applyTo(BlobServiceClientBuilder client) {
      client.connectionString(text);
    }

    @Override
    public Optional<Account> account() {
      return Optional.of(account);
    }
  }
}
