package io.okuri.console.web;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.InputStream;
import java.util.Map;

/** The style sheets, scripts and icon, all from the class path. */
public final class Assets {
  private static final String UPLOT = "/META-INF/resources/webjars/uplot/1.6.30/dist/";

  private record Asset(String type, String resource) {}

  private static final Map<String, Asset> BY_NAME =
      Map.of(
          "console.css", new Asset("text/css", "assets/console.css"),
          "console.js", new Asset("text/javascript", "assets/console.js"),
          "icon.svg", new Asset("image/svg+xml", "assets/icon.svg"),
          "uplot.css", new Asset("text/css", UPLOT + "uPlot.min.css"),
          "uplot.js", new Asset("text/javascript", UPLOT + "uPlot.iife.min.js"));

  private Assets() {}

  public static void serve(PageRequest exchange, String name) throws IOException {
    Asset asset = BY_NAME.get(name);
    if (asset == null) {
      throw PageException.notFound("There is no such file.");
    }
    try (InputStream in = requireNonNull(Assets.class.getResourceAsStream(asset.resource()))) {
      exchange.header("Cache-Control", "private, max-age=600");
      exchange.send(asset.type() + ";charset=UTF-8", in.readAllBytes());
    }
  }
}
