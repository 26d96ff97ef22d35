package io.okuri.sqs.http;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.util.Collections;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;

/** Reads the gateway's certificate. */
public final class KeystoreLoader {
  private KeystoreLoader() {}

  public static SSLContext serverContext(Path file, char[] password) {
    String name = "the keystore " + file;
    if (!Files.isRegularFile(file)) {
      throw new IllegalArgumentException(name + " is not a file");
    }
    try {
      KeyStore store = KeyStore.getInstance(file.toFile(), password);
      if (!hasPrivateKey(store)) {
        throw new IllegalArgumentException(name + " has no private key");
      }
      KeyManagerFactory managers =
          KeyManagerFactory.getInstance(KeyManagerFactory.getDefaultAlgorithm());
      managers.init(store, password);
      SSLContext context = SSLContext.getInstance("TLS");
      context.init(managers.getKeyManagers(), null, null);
      return context;
    } catch (IOException | GeneralSecurityException e) {
      throw new IllegalArgumentException("cannot read " + name + ": " + e.getMessage(), e);
    }
  }

  private static boolean hasPrivateKey(KeyStore store) throws GeneralSecurityException {
    for (String alias : Collections.list(store.aliases())) {
      if (store.entryInstanceOf(alias, KeyStore.PrivateKeyEntry.class)) {
        return true;
      }
    }
    return false;
  }
}
