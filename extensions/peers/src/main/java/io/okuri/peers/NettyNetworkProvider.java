package io.okuri.peers;

import io.okuri.engine.transport.PeerNetwork;
import java.net.InetAddress;
import java.util.function.Consumer;

/** Gives a node TLS connections to others. The engine finds it as a service. */
public final class NettyNetworkProvider implements PeerNetwork.Provider {
  /** For {@link java.util.ServiceLoader}. */
  public NettyNetworkProvider() {}

  @Override
  public PeerNetwork open(Consumer<Runnable> loop) {
    return new NettyNetwork(loop, Limits.STANDARD, InetAddress::getByName);
  }
}
