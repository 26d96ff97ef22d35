package io.okuri.benchmarks.load;

/**
 * What a fleet did after its warm-up.
 *
 * @param dollarsAMonth for every node's requests, at S3's prices
 * @param putsAMessage with the LISTs, which cost the same
 * @param failedSends in the warm-up too
 * @param sendP99 in milliseconds, as the rest are
 * @param handlerP50 from send to handler
 * @param handlerP99 likewise
 */
public record FleetOutcome(
    double dollarsAMonth,
    double putsAMessage,
    long failedSends,
    double sendP99,
    double handlerP50,
    double handlerP99) {
  /** Of thirty days. */
  public static final double SECONDS_A_MONTH = 30 * 86_400;
}
