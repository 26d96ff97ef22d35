package io.okuri.spi;

import io.okuri.OkuriOptions;
import java.util.Iterator;
import java.util.ServiceConfigurationError;
import java.util.ServiceLoader;
import java.util.Set;
import java.util.TreeSet;

/** Opens a store from its URL, with whichever adapter on the class path serves its scheme. */
public final class Stores {
  private Stores() {}

  /** As {@link #open(StoreUrl, ClassLoader)}, with the default of {@link OkuriOptions}. */
  public static ConditionalObjectStore open(String url) {
    return open(StoreUrl.parse(url), OkuriOptions.defaults().classLoader());
  }

  /**
   * Opens a store, which the caller closes.
   *
   * @throws IllegalArgumentException if no adapter serves the scheme, or the adapter does not know
   *     an option. The message lists what is known
   */
  public static ConditionalObjectStore open(StoreUrl url, ClassLoader loader) {
    StoreProvider provider = providerOf(url.scheme(), loader);
    Set<String> known = new TreeSet<>(provider.options());
    for (String name : url.optionNames()) {
      if (!known.contains(name)) {
        throw new IllegalArgumentException(
            "unknown option '%s' for %s: stores; known options: %s"
                .formatted(name, url.scheme(), listed(known)));
      }
    }
    return provider.open(url);
  }

  private static StoreProvider providerOf(String scheme, ClassLoader loader) {
    Set<String> schemes = new TreeSet<>();
    Set<String> broken = new TreeSet<>();
    Iterator<StoreProvider> providers = ServiceLoader.load(StoreProvider.class, loader).iterator();
    while (true) {
      try {
        if (!providers.hasNext()) {
          break;
        }
        StoreProvider provider = providers.next();
        if (provider.scheme().equals(scheme)) {
          return provider;
        }
        schemes.add(provider.scheme());
      } catch (ServiceConfigurationError | LinkageError e) {
        // One broken adapter must not hide the others. The same error twice means no progress.
        if (!broken.add(e.toString())) {
          break;
        }
      }
    }
    throw new IllegalArgumentException(
        ("no adapter for the scheme '%s'; adapters found: %s. Put the adapter's jar on the class"
                + " path, and in a shaded jar merge the META-INF/services files%s")
            .formatted(
                scheme,
                listed(schemes),
                broken.isEmpty() ? "" : ". These failed to load: " + listed(broken)));
  }

  private static String listed(Set<String> names) {
    return names.isEmpty() ? "none" : String.join(", ", names);
  }
}
