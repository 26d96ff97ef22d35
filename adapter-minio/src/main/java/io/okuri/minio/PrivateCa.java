package io.okuri.minio;

import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.security.KeyStore;
import java.security.cert.Certificate;
import java.security.cert.CertificateException;
import java.security.cert.CertificateFactory;
import javax.net.ssl.TrustManagerFactory;
import javax.net.ssl.X509TrustManager;

/** Reads the {@code caFile} option. */
final class PrivateCa {
  private PrivateCa() {}

  static X509TrustManager trustOnly(Path caFile) {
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
}
