package io.okuri.cli;

import static java.util.Objects.requireNonNull;

import io.okuri.MessageQueue;
import io.okuri.Okuri;
import io.okuri.OkuriOptions;
import io.okuri.QueueName;
import io.okuri.QueueNotFoundException;
import io.okuri.spi.ConditionalObjectStore;
import io.okuri.spi.StoreUrl;
import io.okuri.spi.Stores;
import java.nio.file.Path;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** What one command works with: its shell, its output, and the node that it opens on the store. */
final class Context implements AutoCloseable {
  private static final String DEFAULT_STORE = ".okuri";

  private final Shell shell;
  private final @Nullable String storeOption;
  private final @Nullable String adaptersOption;
  private final Termination termination;
  private final Output out;
  private final Faults faults;
  private @Nullable AdapterJars adapterJars;
  private @Nullable Okuri node;

  Context(
      Shell shell,
      @Nullable String storeOption,
      @Nullable String adaptersOption,
      Termination termination) {
    this.shell = shell;
    this.storeOption = storeOption;
    this.adaptersOption = adaptersOption;
    this.termination = termination;
    this.out = new Output(shell.out());
    this.faults = new Faults(shell);
  }

  Shell shell() {
    return shell;
  }

  Output out() {
    return out;
  }

  boolean hasStoreOption() {
    return storeOption != null;
  }

  Progress progress(String verb) {
    return new Progress(shell, verb, System::nanoTime);
  }

  /** See {@link Termination#onSignal}. */
  void onSignal(Runnable finish) {
    termination.onSignal(finish);
  }

  /** Opens the node, which a command does once, after it has checked its arguments. */
  Okuri open(OkuriOptions options) {
    node = Okuri.open(storeUrl(), options.withListener(faults).withClassLoader(loadAdapters()));
    return node;
  }

  Okuri open() {
    return open(OkuriOptions.defaults());
  }

  /** In place of a node: opens bare clients of the store, which the caller closes. */
  Supplier<ConditionalObjectStore> clients() {
    StoreUrl url = StoreUrl.parse(storeUrl());
    ClassLoader loader = loadAdapters();
    return () -> Stores.open(url, loader);
  }

  /** Opens the node, and on it a queue that must exist. */
  MessageQueue queue(QueueName name, OkuriOptions options) {
    try {
      return open(options).queue(name.value());
    } catch (QueueNotFoundException e) {
      throw Failure.of(e).and("Create it with 'okuri create " + name + "', or see 'okuri list'");
    }
  }

  MessageQueue queue(QueueName name) {
    return queue(name, OkuriOptions.defaults());
  }

  /** Asks the node, which must be open. */
  boolean hasQueue(QueueName name) {
    try {
      requireNonNull(node).queue(name.value());
      return true;
    } catch (QueueNotFoundException e) {
      return false;
    }
  }

  /** Whether the node passed over damage. The answer is final once this is closed. */
  boolean metDamage() {
    return faults.metDamage();
  }

  @Override
  public void close() {
    try {
      out.flush();
    } finally {
      if (node != null) {
        node.close();
      }
      if (adapterJars != null) {
        adapterJars.uninstall();
      }
    }
  }

  private ClassLoader loadAdapters() {
    String directory = adaptersOption != null ? adaptersOption : shell.env().get("OKURI_ADAPTERS");
    if (directory == null || directory.isEmpty()) {
      return Context.class.getClassLoader();
    }
    adapterJars = AdapterJars.install(shell.directory().resolve(directory));
    return adapterJars;
  }

  private String storeUrl() {
    if (storeOption != null) {
      return storeOption;
    }
    String fromEnv = shell.env().get("OKURI_STORE");
    if (fromEnv == null) {
      Path directory = shell.directory().resolve(DEFAULT_STORE);
      shell.tell("using the store " + directory + " (choose another with --store or OKURI_STORE)");
      return directory.toString();
    }
    if (fromEnv.isEmpty()) {
      // Most likely a script's variable was not set, and its jobs would land in a local directory.
      throw Failure.usage("OKURI_STORE is empty. Set it to a store's URL, or unset it");
    }
    return fromEnv;
  }
}
