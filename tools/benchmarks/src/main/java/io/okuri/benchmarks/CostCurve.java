package io.okuri.benchmarks;

import java.util.List;

/** The price of a million messages against the rate, from points in order of rate. */
record CostCurve(List<Point> points) {
  record Point(double rate, double dollars) {}

  /**
   * The rate below which a flat price is the lower one. Between two points the curve is taken to be
   * a power law, as it is when a steady stream of requests is shared among more messages.
   */
  String below(double price) {
    Point cheaper = points.get(points.size() - 1);
    if (cheaper.dollars() > price) {
      return "over " + Unit.A_SECOND.format(cheaper.rate());
    }
    for (int i = points.size() - 2; i >= 0; i--) {
      Point point = points.get(i);
      if (point.dollars() > price) {
        double part =
            Math.log(point.dollars() / price) / Math.log(point.dollars() / cheaper.dollars());
        return Unit.A_SECOND.format(point.rate() * Math.pow(cheaper.rate() / point.rate(), part));
      }
      cheaper = point;
    }
    return "under " + Unit.A_SECOND.format(cheaper.rate());
  }
}
