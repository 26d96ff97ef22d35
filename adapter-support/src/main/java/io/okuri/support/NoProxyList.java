package io.okuri.support;

import java.math.BigInteger;
import java.net.InetAddress;
import java.net.URI;
import java.net.UnknownHostException;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** The value of {@code NO_PROXY}. No name is ever resolved to match it. */
record NoProxyList(String entries) {
  private static final String OCTET = "(25[0-5]|2[0-4]\\d|1?\\d?\\d)";
  private static final Pattern IP_V4 = Pattern.compile(OCTET + "(\\." + OCTET + "){3}");
  private static final Pattern WITH_PORT = Pattern.compile("(\\[.*]|[^:]*):(\\d{1,5})");
  private static final Pattern BLOCK = Pattern.compile("([^/]+)(?:/(\\d{1,3}))?");
  private static final List<String> LOOPBACK = List.of("localhost", "127.0.0.0/8", "::1");

  /** Whether the server is reached without a proxy, as this host itself always is. */
  boolean covers(URI server) {
    String host = withoutDots(server.getHost().toLowerCase(Locale.ROOT));
    Stream<String> listed = Stream.of(entries.toLowerCase(Locale.ROOT).split("[,\\s]+", -1));
    return Stream.concat(LOOPBACK.stream(), listed)
        .anyMatch(entry -> matches(entry, host, HttpProxy.portOf(server)));
  }

  private static boolean matches(String entry, String host, int port) {
    Matcher withPort = WITH_PORT.matcher(entry);
    if (withPort.matches()) {
      return Integer.parseInt(withPort.group(2)) == port && matches(withPort.group(1), host, port);
    }
    if (entry.equals("*")) {
      return true;
    }
    Optional<byte[]> address = literal(host);
    if (address.isPresent()) {
      return blockHolds(entry, address.get());
    }
    String domain = withoutDots(entry.replaceFirst("^\\*", ""));
    return !domain.isEmpty() && ("." + host).endsWith("." + domain);
  }

  private static boolean blockHolds(String entry, byte[] address) {
    Matcher block = BLOCK.matcher(entry);
    Optional<byte[]> base = block.matches() ? literal(block.group(1)) : Optional.empty();
    if (base.isEmpty() || base.get().length != address.length) {
      return false;
    }
    int bits = address.length * Byte.SIZE;
    int free = block.group(2) == null ? 0 : bits - Integer.parseInt(block.group(2));
    return free >= 0
        && new BigInteger(1, base.get()).xor(new BigInteger(1, address)).bitLength() <= free;
  }

  private static Optional<byte[]> literal(String text) {
    boolean v6 = text.contains(":");
    if (!v6 && !IP_V4.matcher(text).matches()) {
      return Optional.empty();
    }
    try {
      // Brackets keep the JDK from looking up as a name what it cannot parse.
      String address = v6 && !text.startsWith("[") ? "[" + text + "]" : text;
      return Optional.of(InetAddress.getByName(address).getAddress());
    } catch (UnknownHostException malformed) {
      return Optional.empty();
    }
  }

  private static String withoutDots(String name) {
    return name.replaceAll("^\\.|\\.$", "");
  }
}
