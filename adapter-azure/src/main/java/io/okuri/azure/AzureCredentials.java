package io.okuri.azure;

import com.azure.core.credential.AzureNamedKeyCredential;
import com.azure.core.credential.AzureSasCredential;
import com.azure.core.credential.TokenCredential;
import com.azure.identity.DefaultAzureCredentialBuilder;
import com.azure.storage.blob.BlobServiceClient;
import com.azure.storage.blob.BlobServiceClientBuilder;
import java.net.http.HttpClient;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;

/** A way to sign requests. Some ways also say which storage account they are for. */
sealed interface AzureCredentials {
  String VARIABLE = "AZURE_STORAGE_CONNECTION_STRING";

  /** The environment's connection string, or else Azure's default chain. */
  static AzureCredentials from(Map<String, String> environment, Duration timeout) {
    String text = environment.getOrDefault(VARIABLE, "");
    return text.isBlank()
        ? new Token(() -> defaultChain(timeout))
        : ConnectionString.parse(VARIABLE, text);
  }

  /** Its transport is its own: the store's proxy and CA would cut off the sources of tokens. */
  private static TokenCredential defaultChain(Duration timeout) {
    return new DefaultAzureCredentialBuilder()
        .httpClient(new JdkHttpTransport(HttpClient.newBuilder(), timeout))
        .build();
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
