package io.okuri.cli.command;

import static java.util.Objects.requireNonNull;

import io.okuri.MessageQueue;
import io.okuri.Okuri;
import io.okuri.OkuriOptions;
import io.okuri.QueueName;
import io.okuri.QueueNotFoundException;
import io.okuri.cli.console.CallerEnvironment;
import io.okuri.cli.console.CommandFailure;
import io.okuri.cli.console.ProgressLine;
import io.okuri.cli.console.StandardOutput;
import io.okuri.spi.ConditionalObjectStore;
import java.nio.file.Path;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * What one command works with: its caller's environment, its output, and the node that it opens on
 * the store.
 */
public final class CommandContext implements AutoCloseable {
  private static final String DEFAULT_STORE = ".okuri";

  private final CallerEnvironment caller;
  private final @Nullable String storeOption;
  private final @Nullable String adaptersOption;
  private final FleetFlags fleet;
  private final GracefulShutdown shutdown;
  private final StandardOutput out;
  private final FaultReporter faults;
  private @Nullable AdapterClassLoader adapterJars;
  private @Nullable Okuri node;

  public CommandContext(
      CallerEnvironment caller,
      @Nullable String storeOption,
      @Nullable String adaptersOption,
      FleetFlags fleet,
      GracefulShutdown shutdown) {
    this.caller = caller;
    this.storeOption = storeOption;
    this.adaptersOption = adaptersOption;
    this.fleet = fleet;
    this.shutdown = shutdown;
    this.out = new StandardOutput(caller.out());
    this.faults = new FaultReporter(caller);
  }

  public CallerEnvironment caller() {
    return caller;
  }

  public StandardOutput out() {
    return out;
  }

  public boolean hasStoreOption() {
    return storeOption != null;
  }

  public ProgressLine progress(String verb) {
    return new ProgressLine(caller, verb, System::nanoTime);
  }

  /** See {@link GracefulShutdown#onSignal}. */
  public void onSignal(Runnable finish) {
    shutdown.onSignal(finish);
  }

  /** Adds the peers and the idle poll that the caller asked for, as {@link #open} does. */
  public OkuriOptions withFleetFlags(OkuriOptions options) {
    return fleet.applyTo(options, caller.env());
  }

  /** Opens the node, which a command does once, after it has checked its arguments. */
  public Okuri open(OkuriOptions options) {
    OkuriOptions all = withFleetFlags(options).withListener(faults.andThen(options.listener()));
    node = Okuri.open(storeUrl(), all.withClassLoader(loadAdapters()));
    return node;
  }

  public Okuri open() {
    return open(OkuriOptions.defaults());
  }

  /** In place of a node: opens bare clients of the store, which the caller closes. */
  public Supplier<ConditionalObjectStore> clients() {
    return opener()::open;
  }

  /** As {@link #clients}, for a command that opens the same store under other URLs too. */
  public StoreOpener opener() {
    return new StoreOpener(storeUrl(), loadAdapters());
  }

  /** Opens the node, and on it a queue that must exist. */
  public MessageQueue queue(QueueName name, OkuriOptions options) {
    open(options);
    return existing(name);
  }

  /** Whether it ends as the name of a default dead-letter queue does. */
  public static boolean isNamedForDeadLetters(QueueName name) {
    return name.value().endsWith("-dlq");
  }

  /** Asks the node, which must be open, for a queue that must exist. */
  public MessageQueue existing(QueueName name) {
    try {
      return requireNonNull(node).queue(name.value());
    } catch (QueueNotFoundException e) {
      throw CommandFailure.of(e)
          .and(
              isNamedForDeadLetters(name)
                  ? "A dead-letter queue is created with its first dead letter. See 'okuri list'"
                  : "Create it with 'okuri create " + name + "', or see 'okuri list'");
    }
  }

  public MessageQueue queue(QueueName name) {
    return queue(name, OkuriOptions.defaults());
  }

  /** Asks the node, which must be open. */
  public boolean hasQueue(QueueName name) {
    try {
      requireNonNull(node).queue(name.value());
      return true;
    } catch (QueueNotFoundException e) {
      return false;
    }
  }

  /** Whether the node passed over damage. The answer is final once this is closed. */
  public boolean metDamage() {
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
    String directory = adaptersOption != null ? adaptersOption : caller.env().get("OKURI_ADAPTERS");
    if (directory == null || directory.isEmpty()) {
      return CommandContext.class.getClassLoader();
    }
    adapterJars = AdapterClassLoader.install(caller.directory().resolve(directory));
    return adapterJars;
  }

  private String storeUrl() {
    if (storeOption != null) {
      return storeOption;
    }
    String fromEnv = caller.env().get("OKURI_STORE");
    if (fromEnv == null) {
      Path directory = caller.directory().resolve(DEFAULT_STORE);
      caller.tell("using the store " + directory + " (choose another with --store or OKURI_STORE)");
      return directory.toString();
    }
    if (fromEnv.isEmpty()) {
      // Most likely a script's variable was not set, and its jobs would land in a local directory.
      throw CommandFailure.usage("OKURI_STORE is empty. Set it to a store's URL, or unset it");
    }
    return fromEnv;
  }
}
