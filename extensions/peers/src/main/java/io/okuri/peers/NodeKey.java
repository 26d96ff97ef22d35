package io.okuri.peers;

import io.okuri.OkuriException;
import java.io.IOException;
import java.math.BigInteger;
import java.security.GeneralSecurityException;
import java.security.KeyPair;
import java.security.KeyPairGenerator;
import java.security.KeyStore;
import java.security.cert.Certificate;
import java.security.spec.ECGenParameterSpec;
import java.time.Instant;
import java.util.Date;
import javax.net.ssl.KeyManagerFactory;
import javax.net.ssl.SSLContext;
import javax.net.ssl.SSLEngine;
import javax.net.ssl.TrustManager;
import javax.security.auth.x500.X500Principal;
import org.bouncycastle.cert.jcajce.JcaX509CertificateConverter;
import org.bouncycastle.cert.jcajce.JcaX509v3CertificateBuilder;
import org.bouncycastle.operator.OperatorCreationException;
import org.bouncycastle.operator.jcajce.JcaContentSignerBuilder;

/** The key that a listening node makes for itself. It never leaves the process's memory. */
final class NodeKey {
  private final SSLContext context;
  private final String fingerprint;

  private NodeKey(SSLContext context, String fingerprint) {
    this.context = context;
    this.fingerprint = fingerprint;
  }

  static NodeKey generate() {
    try {
      KeyPairGenerator generator = KeyPairGenerator.getInstance("EC");
      generator.initialize(new ECGenParameterSpec("secp256r1"));
      KeyPair pair = generator.generateKeyPair();

      // The store is never saved, and PKCS #12 would spend time on stretching its password.
      char[] password = "unused".toCharArray();
      KeyStore store = KeyStore.getInstance("JKS");
      store.load(null, null);
      store.setKeyEntry("node", pair.getPrivate(), password, new Certificate[] {certify(pair)});
      KeyManagerFactory keys =
          KeyManagerFactory.getInstance(KeyManagerFactory.getDefaultAlgorithm());
      keys.init(store, password);

      SSLContext context = SSLContext.getInstance(PinnedKey.PROTOCOL);
      context.init(keys.getKeyManagers(), new TrustManager[0], null);
      context.getServerSessionContext().setSessionCacheSize(1); // No node resumes a session.
      return new NodeKey(context, PinnedKey.fingerprintOf(pair.getPublic()));
    } catch (GeneralSecurityException | OperatorCreationException | IOException e) {
      throw new OkuriException("this JVM cannot make a key for TLS 1.3: " + e, e);
    }
  }

  String fingerprint() {
    return fingerprint;
  }

  /** The accepting end of one connection. */
  SSLEngine newEngine() {
    SSLEngine engine = context.createSSLEngine();
    engine.setUseClientMode(false);
    engine.setEnabledProtocols(new String[] {PinnedKey.PROTOCOL});
    return engine;
  }

  /** TLS wants a certificate around the key. It never expires, so that no clock matters. */
  private static Certificate certify(KeyPair pair)
      throws GeneralSecurityException, OperatorCreationException {
    X500Principal name = new X500Principal("CN=okuri");
    Date from = Date.from(Instant.EPOCH);
    Date until = Date.from(Instant.parse("9999-12-31T23:59:59Z"));
    return new JcaX509CertificateConverter()
        .getCertificate(
            new JcaX509v3CertificateBuilder(
                    name, BigInteger.ONE, from, until, name, pair.getPublic())
                .build(new JcaContentSignerBuilder("SHA256withECDSA").build(pair.getPrivate())));
  }
}
