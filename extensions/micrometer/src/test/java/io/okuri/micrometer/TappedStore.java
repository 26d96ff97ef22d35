package io.okuri.micrometer;

import io.okuri.local.MemoryStore;
import io.okuri.spi.ConditionalObjectStore;
import java.lang.reflect.Proxy;
import java.util.function.Consumer;

/** A view of a store that calls a test before each request, with the name of the method. */
final class TappedStore {
  private TappedStore() {}

  static ConditionalObjectStore of(MemoryStore store, Consumer<String> tap) {
    return (ConditionalObjectStore)
        Proxy.newProxyInstance(
            TappedStore.class.getClassLoader(),
            new Class<?>[] {ConditionalObjectStore.class},
            (proxy, method, arguments) -> {
              if (!method.getName().equals("limits")) {
                tap.accept(method.getName());
              }
              return method.invoke(store, arguments);
            });
  }
}
