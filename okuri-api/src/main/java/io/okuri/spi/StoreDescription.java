package io.okuri.spi;

import io.okuri.Finding;
import java.time.Instant;
import java.util.List;
import java.util.Optional;

/**
 * What an adapter can find out about its server and its bucket's settings.
 *
 * @param server how the server identifies itself, with its address and no secret
 * @param serverTime the server's clock during the call, if it tells
 * @param findings one for each bucket setting that bears on a queue. Versioning and soft delete are
 *     warnings, since they keep and bill every replaced manifest. An expiry rule that covers any of
 *     the store's prefix is a failure, since it deletes live messages
 * @param caveats the risks of this kind of server that no test of a healthy one can show
 */
public record StoreDescription(
    String server, Optional<Instant> serverTime, List<Finding> findings, List<String> caveats) {
  /** Copies the lists. */
  public StoreDescription {
    findings = List.copyOf(findings);
    caveats = List.copyOf(caveats);
  }
}
