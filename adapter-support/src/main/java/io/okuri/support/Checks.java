package io.okuri.support;

import java.net.URI;
import java.time.Duration;
import java.util.List;

/** Refuses a builder's bad values, naming the option and never repeating the value. */
public final class Checks {
  private static final Duration MAX_TIMEOUT = Duration.ofHours(1);

  private Checks() {}

  /** What goes before every key: empty, or ending in {@code /}. */
  public static String root(String prefix) {
    String root = prefix.isEmpty() || prefix.endsWith("/") ? prefix : prefix + "/";
    check(
        List.of("//", "/./", "/../").stream().noneMatch(("/" + root)::contains),
        "a prefix cannot have an empty part, '.' or '..'");
    return root;
  }

  /** The deadline of one request. */
  public static Duration timeout(Duration timeout) {
    check(
        timeout.compareTo(MAX_TIMEOUT) <= 0 && timeout.toMillis() > 0,
        "'timeout' must be from 1ms to 1h");
    return timeout;
  }

  /** An HTTP or HTTPS address, which may have a path. */
  public static URI http(String name, URI uri) {
    boolean http = "http".equals(uri.getScheme()) || "https".equals(uri.getScheme());
    check(
        uri.getHost() != null || !String.valueOf(uri.getRawAuthority()).contains("_"),
        "'" + name + "' has '_' in its host's name, which servers refuse; use an alias with '-'");
    check(
        http && uri.getHost() != null && uri.getRawQuery() == null && uri.getRawFragment() == null,
        "'" + name + "' must look like http://host:port or https://host");
    check(uri.getRawUserInfo() == null, "'" + name + "' must not carry credentials");
    return uri;
  }

  /** An HTTP or HTTPS address with no path. */
  public static URI hostOnly(String name, URI uri) {
    check(http(name, uri).getPath().matches("/?"), "'" + name + "' cannot have a path");
    return uri;
  }

  /** Throws an {@link IllegalArgumentException} that states the problem, unless all is well. */
  public static void check(boolean holds, String problem) {
    if (!holds) {
      throw new IllegalArgumentException(problem);
    }
  }
}
