package io.okuri.spi;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.okuri.Durations;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.URISyntaxException;
import java.net.URLDecoder;
import java.time.Duration;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

/**
 * Where a store is: {@code scheme://bucket/prefix?option=value}, {@code scheme://host:port/prefix},
 * {@code scheme:path}, or a plain path that starts with {@code /} or {@code .}.
 *
 * <p>A plain path is taken letter for letter as a {@code file:} URL. Elsewhere {@code %XX} escapes
 * are decoded and {@code +} is itself. Secrets do not belong in a URL. In case one is there anyway,
 * neither an error nor {@link #toString} repeats an option's value.
 */
public final class StoreUrl {
  private static final Pattern URL =
      Pattern.compile("([A-Za-z][A-Za-z0-9+.-]*):(?://([^/?]*))?([^?]*)(?:\\?(.*))?");
  private static final Pattern WINDOWS_PATH = Pattern.compile("[A-Za-z]:[\\\\/].*");
  private static final Pattern BUCKET = Pattern.compile("[A-Za-z0-9._-]{0,255}");
  private static final Pattern SERVER =
      Pattern.compile("([A-Za-z0-9._-]{1,255}|\\[[0-9A-Fa-f:.]{2,45}])(?::([0-9]{1,5}))?");
  private static final Pattern OPTION_NAME = Pattern.compile("[A-Za-z][A-Za-z0-9_.-]{0,63}");

  private final String scheme;
  private final String authority;
  private final String path;
  private final Map<String, String> options;

  private StoreUrl(String scheme, String authority, String path, Map<String, String> options) {
    this.scheme = scheme;
    this.authority = authority;
    this.path = path;
    this.options = Collections.unmodifiableMap(options);
  }

  /**
   * Parses a URL.
   *
   * @throws IllegalArgumentException if it is malformed or carries credentials
   */
  public static StoreUrl parse(String url) {
    if (url.chars().anyMatch(Character::isISOControl)) {
      throw bad("it has a control character");
    }
    if (url.startsWith("/") || url.startsWith(".") || WINDOWS_PATH.matcher(url).matches()) {
      return new StoreUrl("file", "", url, Map.of());
    }
    Matcher parts = URL.matcher(url);
    if (!parts.matches()) {
      throw bad(
          (url.isEmpty() ? "it is empty" : "it has no scheme")
              + "; write s3://bucket/prefix, say, or a path that starts with / or .");
    }
    String authority = Objects.requireNonNullElse(parts.group(2), "");
    // A password that starts with digits and a slash looks like a port, until its @.
    boolean server = SERVER.matcher(authority).matches() && !url.contains("@");
    if (!server && !BUCKET.matcher(authority).matches()) {
      throw bad(
          "only a bucket's name, or a host and a port, may follow //. Credentials come from the"
              + " environment");
    }
    return new StoreUrl(
        parts.group(1).toLowerCase(Locale.ROOT),
        authority,
        decode(parts.group(3)),
        parseOptions(Objects.requireNonNullElse(parts.group(4), "")));
  }

  /** The scheme, in lower case. */
  public String scheme() {
    return scheme;
  }

  /**
   * The bucket or container.
   *
   * @throws IllegalArgumentException if the URL names none, or has a port in its place
   */
  public String bucket() {
    if (authority.isEmpty()) {
      throw bad("it names no bucket; write " + scheme + "://bucket/prefix");
    }
    if (!BUCKET.matcher(authority).matches()) {
      throw bad("only a bucket's name may follow //. A server's address goes in ?endpoint=");
    }
    return authority;
  }

  /**
   * The host and port of a store that has them in place of a bucket, such as {@code
   * pg://db:5432/jobs}. The host is not resolved, and an IPv6 address keeps its brackets.
   *
   * @throws IllegalArgumentException if the URL names no host, or its port is out of range
   */
  public InetSocketAddress server(int defaultPort) {
    Matcher server = SERVER.matcher(authority);
    if (!server.matches()) {
      throw bad("it names no host; write " + scheme + "://host:port/name");
    }
    int port = server.group(2) == null ? defaultPort : Integer.parseInt(server.group(2));
    if (port < 1 || port > 65_535) {
      throw bad("its port must be from 1 to 65535");
    }
    return InetSocketAddress.createUnresolved(server.group(1), port);
  }

  /**
   * What to put before every key in the bucket: empty, or ending in one {@code /}.
   *
   * @throws IllegalArgumentException if a part of it is empty, {@code .} or {@code ..}, which
   *     servers treat in different ways
   */
  public String prefix() {
    String prefix = path.replaceAll("^/|/$", "");
    if (prefix.isEmpty()) {
      return "";
    }
    for (String part : prefix.split("/", -1)) {
      if (part.isEmpty() || part.equals(".") || part.equals("..")) {
        throw bad("its prefix has an empty part, '.' or '..'");
      }
    }
    return prefix + "/";
  }

  /**
   * The path or name of a store that has no bucket, such as {@code file:/var/jobs}.
   *
   * @throws IllegalArgumentException if it is empty, or follows a host
   */
  public String path() {
    if (!authority.isEmpty()) {
      throw bad(scheme + ": takes no host; write " + scheme + ":/path or " + scheme + ":name");
    }
    if (path.isEmpty()) {
      throw bad("nothing follows " + scheme + ":");
    }
    return path;
  }

  /** The names of the options that are present. */
  public Set<String> optionNames() {
    return options.keySet();
  }

  /** An option's value, which is never empty. */
  public Optional<String> option(String name) {
    return Optional.ofNullable(options.get(name));
  }

  /** An option that must be {@code true} or {@code false}. */
  public Optional<Boolean> booleanOption(String name) {
    return option(name)
        .map(
            value ->
                switch (value) {
                  case "true" -> true;
                  case "false" -> false;
                  default -> throw bad("the option '" + name + "' must be true or false");
                });
  }

  /** An option that must be a positive duration, spelled as {@link Durations#parse} reads it. */
  public Optional<Duration> durationOption(String name) {
    return option(name).map(value -> positiveDuration(name, value));
  }

  /** An option that must be an {@code http} or {@code https} URL with no credentials in it. */
  public Optional<URI> httpOption(String name) {
    return option(name).map(value -> httpUri(name, value));
  }

  /** The URL with its options' values left out. */
  @Override
  public String toString() {
    String query =
        options.keySet().stream().map(name -> name + "=...").collect(Collectors.joining("&"));
    return scheme
        + (authority.isEmpty() ? ":" : "://" + authority)
        + path
        + (query.isEmpty() ? "" : "?" + query);
  }

  private static Duration positiveDuration(String name, String value) {
    String problem = "the option '" + name + "' must be a duration above zero, such as 30s";
    Duration duration;
    try {
      duration = Durations.parse(value);
    } catch (IllegalArgumentException repeatsTheValue) {
      throw bad(problem);
    }
    if (duration.isZero()) {
      throw bad(problem);
    }
    return duration;
  }

  private static URI httpUri(String name, String value) {
    String problem = "the option '" + name + "' must look like http://host:port or https://host";
    URI uri;
    try {
      uri = new URI(value);
    } catch (URISyntaxException repeatsTheValue) {
      throw bad(problem);
    }
    if (uri.getHost() == null && String.valueOf(uri.getRawAuthority()).matches("[^@]*_[^@]*")) {
      throw bad("the option '" + name + "' has '_' in its host's name; use an alias with '-'");
    }
    boolean http = "http".equals(uri.getScheme()) || "https".equals(uri.getScheme());
    if (!http || uri.getHost() == null || uri.getPort() > 65_535 || uri.getRawQuery() != null) {
      throw bad(problem);
    }
    if (uri.getRawUserInfo() != null) {
      throw bad("the option '" + name + "' must not carry credentials");
    }
    return uri;
  }

  private static Map<String, String> parseOptions(String query) {
    Map<String, String> options = new LinkedHashMap<>();
    for (String pair : query.split("&", -1)) {
      if (pair.isEmpty()) {
        continue;
      }
      String[] halves = pair.split("=", 2);
      String name = halves[0];
      if (!OPTION_NAME.matcher(name).matches()) {
        throw bad("options are written ?name=value&name=value");
      }
      if (halves.length < 2 || halves[1].isEmpty()) {
        throw bad("the option '" + name + "' has no value");
      }
      if (options.put(name, decode(halves[1])) != null) {
        throw bad("the option '" + name + "' is given twice");
      }
    }
    return options;
  }

  private static String decode(String text) {
    String decoded;
    try {
      decoded = URLDecoder.decode(text.replace("+", "%2B"), UTF_8);
    } catch (IllegalArgumentException repeatsTheValue) {
      throw bad("a % must be followed by two hex digits; write %25 for the sign itself");
    }
    if (decoded.chars().anyMatch(c -> Character.isISOControl(c) || c == 0xFFFD)) {
      throw bad("an escape in it is a control character, or is not UTF-8");
    }
    return decoded;
  }

  private static IllegalArgumentException bad(String reason) {
    return new IllegalArgumentException("bad store URL: " + reason);
  }
}
