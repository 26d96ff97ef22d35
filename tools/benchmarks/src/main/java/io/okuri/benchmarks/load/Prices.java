package io.okuri.benchmarks.load;

import java.util.List;

/**
 * A provider's list prices for requests. Storage and transfer are left out.
 *
 * @param provider whose they are
 * @param put dollars for a million PUTs or LISTs
 * @param get dollars for a million GETs
 */
public record Prices(String provider, double put, double get) {
  /** The prices that the project's targets are stated in. */
  public static final Prices S3 = new Prices("S3, GCS", 5.00, 0.40);

  /** Those of every provider that bills by the request. */
  public static final List<Prices> ALL =
      List.of(
          S3,
          new Prices("R2", 4.50, 0.36),
          new Prices("Azure", 5.50, 0.44),
          new Prices("S3 Express", 1.13, 0.03));

  /** What some requests cost, in dollars. */
  public double of(Requests requests) {
    return ((requests.puts() + requests.lists()) * put + requests.gets() * get) / 1e6;
  }
}
