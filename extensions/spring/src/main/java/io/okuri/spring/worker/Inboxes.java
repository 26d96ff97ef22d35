package io.okuri.spring.worker;

import io.okuri.HandlerInterceptor;

/** Keeps the workers from needing Spring's JDBC, which most applications lack. */
public interface Inboxes {
  /** What lets a consumer's handler run once for each event. */
  HandlerInterceptor interceptor(String consumer);
}
