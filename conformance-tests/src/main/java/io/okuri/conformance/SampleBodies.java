package io.okuri.conformance;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.UUID;
import java.util.concurrent.ThreadLocalRandom;

/** Bodies for experiments. Any two of more than a few bytes differ. */
final class SampleBodies {
  static final int SMALL = 64;

  private SampleBodies() {}

  static byte[] small() {
    return random(SMALL);
  }

  static byte[] random(int size) {
    byte[] body = new byte[size];
    ThreadLocalRandom.current().nextBytes(body);
    return body;
  }

  /** Text that a server or a proxy is tempted to compress, which can change its ETag. */
  static byte[] compressible() {
    return (UUID.randomUUID() + "\n").repeat(256).getBytes(UTF_8);
  }
}
