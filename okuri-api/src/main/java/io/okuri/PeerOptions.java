package io.okuri;

import java.net.InetSocketAddress;
import java.net.URI;
import java.net.URISyntaxException;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * How a node takes part in a fleet, in which one node, the coordinator, commits for all. That makes
 * a crowd on one queue cheap and quick. The bucket stays the only state, and a node that cannot
 * reach a coordinator writes to it directly. Needs {@code okuri-peers} on the class path.
 * Immutable.
 *
 * <pre>{@code
 * OkuriOptions.defaults().withPeers(PeerOptions.listenOn("10.0.0.5:7411"))
 * }</pre>
 */
public final class PeerOptions {
  private static final int MAX_PORT = 65_535;
  private static final int MAX_ADDRESS_BYTES = 260;
  private static final Set<String> WILDCARDS = Set.of("0.0.0.0", "::", "::0", "0:0:0:0:0:0:0:0");

  private final @Nullable InetSocketAddress listen;
  private final @Nullable InetSocketAddress advertised;

  private PeerOptions(@Nullable InetSocketAddress listen, @Nullable InetSocketAddress advertised) {
    this.listen = listen;
    this.advertised = advertised;
  }

  /**
   * Listens, and so may become the coordinator. Otherwise it uses the node that is.
   *
   * @param address {@code HOST:PORT}, with an IPv6 host in brackets. Port 0 is any free port. A
   *     host of {@code 0.0.0.0} needs {@link #withAdvertisedAddress}
   */
  public static PeerOptions listenOn(String address) {
    InetSocketAddress listen = parse("the address to listen on", address, true);
    return new PeerOptions(
        listen,
        WILDCARDS.contains(listen.getHostString())
            ? null
            : InetSocketAddress.createUnresolved(listen.getHostString(), 0));
  }

  /** Uses a coordinator if there is one, and opens no port. */
  public static PeerOptions connectOnly() {
    return new PeerOptions(null, null);
  }

  /**
   * Where other nodes reach this one, if that is not where it listens.
   *
   * @param address {@code HOST:PORT}, or {@code HOST} alone for the port that it listens on
   */
  public PeerOptions withAdvertisedAddress(String address) {
    if (listen == null) {
      throw new IllegalArgumentException("a node that only connects has no address to advertise");
    }
    InetSocketAddress parsed = parse("the address to advertise", address, false);
    if (WILDCARDS.contains(parsed.getHostString())) {
      throw new IllegalArgumentException(
          "the address to advertise must be one that other nodes can reach, not "
              + Checks.quoted(address));
    }
    return new PeerOptions(listen, parsed);
  }

  /** Where it listens, unresolved, or nothing if it only connects. */
  public Optional<InetSocketAddress> listenAddress() {
    return Optional.ofNullable(listen);
  }

  /**
   * Where others reach it, unresolved, with port 0 for the port that it listens on. Nothing if it
   * only connects, or listens on every interface and has not been told.
   */
  public Optional<InetSocketAddress> advertisedAddress() {
    return Optional.ofNullable(advertised);
  }

  private static InetSocketAddress parse(String what, String address, boolean needsPort) {
    Checks.text(what, address, MAX_ADDRESS_BYTES);
    String problem =
        "%s must be %s, not %s"
            .formatted(what, needsPort ? "HOST:PORT" : "HOST or HOST:PORT", Checks.quoted(address));
    URI uri;
    try {
      uri = new URI("tcp://" + address).parseServerAuthority();
    } catch (URISyntaxException e) {
      throw new IllegalArgumentException(problem, e);
    }
    if (uri.getHost() == null
        || uri.getUserInfo() != null
        || !address.equals(uri.getRawAuthority())
        || uri.getPort() > MAX_PORT
        || (needsPort && uri.getPort() < 0)) {
      throw new IllegalArgumentException(problem);
    }
    return InetSocketAddress.createUnresolved(
        uri.getHost().replaceAll("[\\[\\]]", ""), Math.max(0, uri.getPort()));
  }
}
