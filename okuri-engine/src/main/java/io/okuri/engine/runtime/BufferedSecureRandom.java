package io.okuri.engine.runtime;

import java.nio.ByteBuffer;
import java.security.SecureRandom;
import java.util.random.RandomGenerator;

/**
 * Unpredictable numbers for one thread, drawn in bulk. Nodes never agree on their ids, so a seeded
 * generator's 64 bits of state would be too few to keep them apart.
 */
public final class BufferedSecureRandom implements RandomGenerator {
  private final SecureRandom source = new SecureRandom();
  private final ByteBuffer drawn = ByteBuffer.allocate(1024).position(1024);

  @Override
  public long nextLong() {
    if (!drawn.hasRemaining()) {
      source.nextBytes(drawn.clear().array());
    }
    return drawn.getLong();
  }
}
