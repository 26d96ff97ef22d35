package io.okuri.sqs;

import java.util.function.Consumer;
import org.eclipse.jetty.server.Request;

/** Decides who is served. Each method throws a {@link Refusal} to turn a request away. */
interface Gate {
  /** Checks what the headers show, before any memory is spent on the body, which it checks next. */
  Consumer<byte[]> admit(Request request);

  /** Checks a request for health or metrics, which probes and scrapers cannot sign. */
  void admitProbe(Request request);
}
