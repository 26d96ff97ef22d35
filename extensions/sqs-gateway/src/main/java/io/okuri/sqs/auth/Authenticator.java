package io.okuri.sqs.auth;

import io.okuri.sqs.protocol.SqsErrorException;
import java.util.function.Consumer;
import org.eclipse.jetty.server.Request;

/**
 * Decides which requests are served. Each method throws a {@link SqsErrorException} to turn a
 * request away.
 */
public interface Authenticator {
  /** Checks the headers before any memory is spent on the body, and returns the body's check. */
  Consumer<byte[]> admit(Request request);

  /** Checks a request for health or metrics, which probes and scrapers cannot sign. */
  void admitProbe(Request request);
}
