package io.okuri.engine;

import io.okuri.OkuriException;
import io.okuri.PeerOptions;
import io.okuri.engine.fleet.Membership;
import io.okuri.engine.manifest.CoordinatorRecord;
import io.okuri.engine.queue.Node;
import io.okuri.engine.runtime.NodeThreads;
import io.okuri.engine.transport.PeerNetwork;
import java.net.InetSocketAddress;
import java.util.Optional;
import java.util.ServiceLoader;

/** A node's real connections to other nodes, and the port on which it listens. */
record NodePeers(PeerNetwork network, Optional<String> address) {
  /** Listens if the options say so, and has the node join its fleet. */
  static NodePeers start(Node node, PeerOptions options, ClassLoader loader, NodeThreads threads) {
    PeerNetwork network =
        ServiceLoader.load(PeerNetwork.Provider.class, loader)
            .findFirst()
            .orElseThrow(
                () -> new OkuriException("peers need io.okuri:okuri-peers on the class path"))
            .open(threads::post);
    try {
      Membership membership = node.join(network);
      Optional<Membership.Listening> listening =
          options
              .listenAddress()
              .map(
                  address -> {
                    PeerNetwork.Endpoint bound = network.listen(address, membership::accept);
                    InetSocketAddress advertised = options.advertisedAddress().orElseThrow();
                    return new Membership.Listening(
                        advertised.getHostString(),
                        advertised.getPort() == 0 ? bound.port() : advertised.getPort(),
                        bound.fingerprint());
                  });
      threads.post(() -> membership.start(listening));
      return new NodePeers(
          network, listening.map(here -> CoordinatorRecord.addressOf(here.host(), here.port())));
    } catch (RuntimeException | Error e) {
      network.close();
      throw e;
    }
  }
}
