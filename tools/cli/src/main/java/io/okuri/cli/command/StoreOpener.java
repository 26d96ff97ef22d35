package io.okuri.cli.command;

import io.okuri.spi.ConditionalObjectStore;
import io.okuri.spi.StoreUrl;
import io.okuri.spi.Stores;
import java.net.URI;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Opens bare clients of the command's store, at its own endpoint or at another. */
public final class StoreOpener {
  private static final Pattern HOST_AND_PORT =
      Pattern.compile("^[^:]+://([A-Za-z0-9.-]+|\\[[^]]+]):\\d+");
  private static final Pattern ENDPOINT = Pattern.compile("(?<=[?&]endpoint=)[^&]*");

  private final String text;
  private final StoreUrl url;
  private final ClassLoader loader;

  StoreOpener(String text, ClassLoader loader) {
    this.text = text;
    this.url = StoreUrl.parse(text);
    this.loader = loader;
  }

  /** Opens a client, which the caller closes. */
  public ConditionalObjectStore open() {
    return Stores.open(url, loader);
  }

  /**
   * The server's endpoint, if the URL gives one that a port on this host could stand in for. That
   * rules out HTTPS, whose certificate names the server, and a store that has a proxy of its own.
   */
  public Optional<URI> plainEndpoint() {
    if (url.option("proxy").isPresent()) {
      return Optional.empty();
    }
    try {
      return url.httpOption("endpoint")
          .or(
              () ->
                  HOST_AND_PORT.matcher(text).results().findFirst().map(m -> URI.create(m.group())))
          .filter(server -> server.getHost() != null && !server.getScheme().equals("https"));
    } catch (IllegalArgumentException theAdapterWillJudgeIt) {
      return Optional.empty();
    }
  }

  /** Opens a client that has {@code endpoint} in place of {@link #plainEndpoint}. */
  public ConditionalObjectStore openAt(URI endpoint) {
    Pattern place = url.option("endpoint").isPresent() ? ENDPOINT : HOST_AND_PORT;
    String moved = place.matcher(text).replaceFirst(Matcher.quoteReplacement(endpoint.toString()));
    return Stores.open(StoreUrl.parse(moved), loader);
  }
}
