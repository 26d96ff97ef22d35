package io.okuri.conformance;

import static java.util.Objects.requireNonNull;

import io.okuri.StoreException;
import io.okuri.spi.ConditionalObjectStore;
import java.net.URI;
import java.util.Optional;
import java.util.function.Function;

/** A server's endpoint, and how to open a client that is given a proxy's in its place. */
record ProxiedClients(URI endpoint, Function<URI, ? extends ConditionalObjectStore> opener) {
  ProxiedClients {
    requireNonNull(opener);
    if (endpoint.getScheme() == null
        || endpoint.getHost() == null
        || (endpoint.getPort() < 0 && !endpoint.getScheme().equals("http"))) {
      throw new IllegalArgumentException("the endpoint must look like scheme://host:port");
    }
  }

  FaultProxy startProxy() {
    return FaultProxy.to(endpoint.getHost(), endpoint.getPort() < 0 ? 80 : endpoint.getPort());
  }

  ConditionalObjectStore open(FaultProxy proxy) {
    String address = endpoint.getScheme() + "://" + proxy.address() + endpoint.getRawPath();
    return requireNonNull(opener.apply(URI.create(address)), "the hook gave no client");
  }

  /** Why a client cannot work through a proxy, as when its server goes by the name it is called. */
  Optional<String> obstacle() {
    try (FaultProxy proxy = startProxy();
        ConditionalObjectStore store = open(proxy)) {
      store.list("certify-proxy/", null);
      return proxy.wasUsed() ? Optional.empty() : Optional.of("it went round the proxy");
    } catch (StoreException | IllegalArgumentException | Inconclusive e) {
      return Optional.of(ReplyText.of(e));
    }
  }
}
