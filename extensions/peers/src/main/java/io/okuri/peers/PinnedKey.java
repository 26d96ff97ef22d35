package io.okuri.peers;

import java.security.GeneralSecurityException;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.security.PublicKey;
import java.security.cert.CertificateException;
import java.security.cert.X509Certificate;
import java.util.HexFormat;
import javax.net.ssl.KeyManager;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.TrustManager;
import javax.net.ssl.X509TrustManager;

/**
 * Trusts the one key that has a fingerprint, whatever its certificate says. Netty's class for this
 * takes a thread-local slot that it never gives back, which would leak with every new connection.
 */
final class PinnedKey implements X509TrustManager {
  static final String PROTOCOL = "TLSv1.3";

  private final String fingerprint;

  PinnedKey(String fingerprint) {
    this.fingerprint = fingerprint;
  }

  /** The SHA-256 of the key's X.509 encoding, as 64 hex digits. */
  static String fingerprintOf(PublicKey key) {
    try {
      return HexFormat.of()
          .formatHex(MessageDigest.getInstance("SHA-256").digest(key.getEncoded()));
    } catch (NoSuchAlgorithmException e) {
      throw new IllegalStateException("every JVM has SHA-256", e);
    }
  }

  /** A context of its own for each connection, so that no resumed session skips the check. */
  SSLContext newContext() throws GeneralSecurityException {
    SSLContext context = SSLContext.getInstance(PROTOCOL);
    context.init(new KeyManager[0], new TrustManager[] {this}, null);
    return context;
  }

  /** The connecting end of one connection. */
  SSLEngine newEngine() throws GeneralSecurityException {
    SSLEngine engine = newContext().createSSLEngine();
    engine.setUseClientMode(true);
    engine.setEnabledProtocols(new String[] {PROTOCOL});
    return engine;
  }

  @Override
  public void checkServerTrusted(X509Certificate[] chain, String authType)
      throws CertificateException {
    if (!fingerprintOf(chain[0].getPublicKey()).equals(fingerprint)) {
      throw new CertificateException("the other end has a key with another fingerprint");
    }
  }

  @Override
  public void checkClientTrusted(X509Certificate[] chain, String authType)
      throws CertificateException {
    throw new CertificateException("only a node that listens has a key");
  }

  @Override
  public X509Certificate[] getAcceptedIssuers() {
    return new X509Certificate[0];
  }
}
