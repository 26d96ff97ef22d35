package io.okuri.support;

import java.time.Duration;
import java.util.Collections;
import java.util.List;

/** What every HTTP client that an adapter makes is set to. */
public final class ConnectionLimits {
  /** Room for several nodes to share a store. Connections are opened only as they are needed. */
  public static final int MAX_CONNECTIONS = 128;

  /**
   * A connection that has been idle for longer is not used again. MinIO closes one after 30
   * seconds, and a NAT gateway forgets one after some minutes and says nothing.
   */
  public static final Duration MAX_IDLE = Duration.ofSeconds(20);

  private static final Duration CONNECT_TIMEOUT = Duration.ofSeconds(5);

  private ConnectionLimits() {}

  /** Short, so that an address that drops packets leaves time for another try. */
  public static Duration connectTimeout(Duration requestTimeout) {
    return Collections.min(List.of(CONNECT_TIMEOUT, requestTimeout));
  }
}
