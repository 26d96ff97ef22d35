package io.okuri.benchmarks.load;

import java.util.concurrent.TimeUnit;
import org.HdrHistogram.Histogram;

/** A distribution of waits, to three digits. Thread-safe. */
public final class Latency {
  private final Histogram micros = new Histogram(3);

  Latency() {}

  synchronized void record(long nanos) {
    micros.recordValue(TimeUnit.NANOSECONDS.toMicros(nanos));
  }

  /** The wait at a percentile from 0 to 100, in milliseconds. */
  public synchronized double millisAt(double percentile) {
    return micros.getValueAtPercentile(percentile) / 1e3;
  }
}
