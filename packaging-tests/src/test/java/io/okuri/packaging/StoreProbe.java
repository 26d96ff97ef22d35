package io.okuri.packaging;

import io.okuri.spi.ConditionalObjectStore;
import io.okuri.spi.Stores;
import io.okuri.spi.Version;
import io.okuri.spi.WriteResult;
import java.util.List;

/** Makes each kind of request to a store, and prints the answers, or why it cannot be opened. */
public final class StoreProbe {
  static final String WORKS = "Refused Unchanged 2 [k] Applied false";

  private StoreProbe() {}

  public static void main(String[] arguments) throws InterruptedException {
    ConditionalObjectStore opened;
    try {
      opened = Stores.open(arguments[0]);
    } catch (IllegalStateException e) {
      System.out.println(e.getMessage());
      return;
    }
    try (ConditionalObjectStore store = opened) {
      store.describe();
      Version first = ((WriteResult.Applied) store.create("k", new byte[3])).version();
      Thread.sleep(store.limits().writeInterval().toMillis());
      System.out.print(nameOf(store.create("k", new byte[4])));
      System.out.print(" " + nameOf(store.readIfChanged("k", first)));
      System.out.print(" " + store.readRange("k", 1, 9).orElseThrow().length);
      System.out.print(" " + store.list("", null).keys());
      System.out.print(" " + nameOf(store.replace("k", first, new byte[5])));
      store.delete(List.of("k", "absent"));
      System.out.println(" " + store.read("k").isPresent());
    }
  }

  private static String nameOf(Object result) {
    return result.getClass().getSimpleName();
  }
}
