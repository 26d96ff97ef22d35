package io.okuri.support;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.Certificate;
import java.security.cert.CertificateException;
import java.security.cert.CertificateFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.TrustManager;
import javax.net.ssl.TrustManagerFactory;
import javax.net.ssl.X509TrustManager;

/** Reads the {@code caFile} option. */
public final class PrivateCa {
  private PrivateCa() {}

  /**
   * Trusts the certificates in a PEM file, and no others.
   *
   * @throws IllegalArgumentException if the file cannot be read, or holds no certificate
   */
  public static X509TrustManager trustOnly(Path caFile) {
    try (InputStream in = Files.newInputStream(caFile)) {
      KeyStore roots = KeyStore.getInstance(KeyStore.getDefaultType());
      roots.load(null, null);
      for (Certificate root : CertificateFactory.getInstance("X.509").generateCertificates(in)) {
        roots.setCertificateEntry("root-" + roots.size(), root);
      }
      if (roots.size() == 0) {
        throw new CertificateException("the file is empty");
      }
      TrustManagerFactory factory =
          TrustManagerFactory.getInstance(TrustManagerFactory.getDefaultAlgorithm());
      factory.init(roots);
      return (X509TrustManager) factory.getTrustManagers()[0];
    } catch (IOException e) {
      throw new IllegalArgumentException("'caFile' is not a file that can be read: " + caFile, e);
    } catch (GeneralSecurityException e) {
      throw new IllegalArgumentException("'caFile' must hold PEM certificates: " + caFile, e);
    }
  }

  /** A TLS context whose only trust is {@code trust}. */
  public static SSLContext contextOf(X509TrustManager trust) {
    try {
      SSLContext context = SSLContext.getInstance("TLS");
      context.init(null, new TrustManager[] {trust}, null);
      return context;
    } catch (GeneralSecurityException e) {
      throw new IllegalStateException("this JVM has no TLS", e);
    }
  }
}
