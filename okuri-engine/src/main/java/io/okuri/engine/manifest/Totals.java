package io.okuri.engine.manifest;

/**
 * What has happened in a shard since it began to count. {@link io.okuri.QueueStats.Totals} defines
 * each.
 */
public record Totals(long sent, long acked, long failedAttempts, long deadLettered) {
  public static final Totals ZERO = new Totals(0, 0, 0, 0);

  public static Totals ofSent(long count) {
    return new Totals(count, 0, 0, 0);
  }

  public static Totals ofAcked(long count) {
    return new Totals(0, count, 0, 0);
  }

  public static Totals ofFailed(long count) {
    return new Totals(0, 0, count, 0);
  }

  public static Totals ofDeadLettered(long count) {
    return new Totals(0, 0, 0, count);
  }

  public Totals plus(Totals more) {
    return new Totals(
        sent + more.sent,
        acked + more.acked,
        failedAttempts + more.failedAttempts,
        deadLettered + more.deadLettered);
  }
}
