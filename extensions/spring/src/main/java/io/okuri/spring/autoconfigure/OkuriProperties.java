package io.okuri.spring.autoconfigure;

import static io.okuri.spring.queue.ConfigurationException.apply;

import io.okuri.OkuriOptions;
import io.okuri.PeerOptions;
import io.okuri.QueueName;
import io.okuri.QueueOptions;
import io.okuri.spring.queue.ConfigurationException;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.ConfigurationProperties;
import org.springframework.boot.context.properties.NestedConfigurationProperty;
import org.springframework.boot.context.properties.bind.DefaultValue;
import org.springframework.util.StringUtils;
import org.springframework.util.unit.DataSize;

/**
 * The properties under {@code okuri}. One that is unset leaves okuri's own default.
 *
 * @param store URL of the store, such as s3://bucket/prefix, or a directory such as ./queues.
 * @param name What 'okuri status' calls this node. By default its process id and host.
 * @param linger How long a send waits for others to share its commit. By default 100ms.
 * @param timeout How long a call keeps trying through faults. By default 30s.
 * @param idlePoll The slowest poll of an idle queue. By default 1s.
 * @param sendBuffer How much may wait to become durable. By default 32MB.
 * @param blockWhenFull Whether a send waits for room in the buffer, or fails. By default it waits.
 * @param peers HOST:PORT to listen on and perhaps coordinate, or 'connect' only to use a
 *     coordinator, or 'off'. Needs okuri-peers.
 * @param advertise HOST or HOST:PORT at which other nodes reach this one, if not where it listens.
 * @param recurringQueue Queue of the application's recurring jobs. By default the application's
 *     name with '-recurring' added.
 * @param queues Queues to create, by name, with their settings and their workers'.
 * @param worker Defaults for every worker.
 * @param outbox Sending inside transactions.
 * @param inbox Handling each message once.
 * @param console The web console.
 */
@ConfigurationProperties(prefix = "okuri", ignoreUnknownFields = false)
record OkuriProperties(
    @Nullable String store,
    @Nullable String name,
    @Nullable Duration linger,
    @Nullable Duration timeout,
    @Nullable Duration idlePoll,
    @Nullable DataSize sendBuffer,
    @Nullable Boolean blockWhenFull,
    @Nullable String peers,
    @Nullable String advertise,
    @Nullable String recurringQueue,
    @DefaultValue Map<String, QueueProperties> queues,
    @DefaultValue @NestedConfigurationProperty WorkerProperties worker,
    @DefaultValue Outbox outbox,
    @DefaultValue Inbox inbox,
    @DefaultValue Console console) {

  /**
   * The console's properties.
   *
   * @param enabled Whether to serve it. It logs nobody in, so protect its path.
   * @param path Where it is, below the application's context path.
   * @param readOnly Whether it refuses every change.
   * @param hideBodies Whether it hides bodies, results and the text of errors.
   */
  record Console(
      @DefaultValue("false") boolean enabled,
      @DefaultValue("/okuri") String path,
      @DefaultValue("true") boolean readOnly,
      @DefaultValue("false") boolean hideBodies) {}

  /**
   * The outbox's properties.
   *
   * @param enabled Whether a send inside a transaction commits or rolls back with it. Needs
   *     PostgreSQL.
   * @param table Name of the table.
   * @param createTable Whether to create the table at start-up if it is missing.
   * @param relay Whether this replica sends the table's rows.
   * @param pollInterval How long the relay rests when the table is empty. By default 200ms.
   */
  record Outbox(
      @DefaultValue("false") boolean enabled,
      @DefaultValue("okuri_outbox") String table,
      @DefaultValue("true") boolean createTable,
      @DefaultValue("true") boolean relay,
      @Nullable Duration pollInterval) {}

  /**
   * The inbox's properties.
   *
   * @param table Name of the table.
   * @param createTable Whether to create the table if it is missing, when a worker needs it.
   */
  record Inbox(
      @DefaultValue("okuri_inbox") String table, @DefaultValue("true") boolean createTable) {}

  OkuriOptions nodeOptions() {
    OkuriOptions options = OkuriOptions.defaults();
    options = apply(options, "okuri.name", name, OkuriOptions::withName);
    options = apply(options, "okuri.linger", linger, OkuriOptions::withLinger);
    options = apply(options, "okuri.timeout", timeout, OkuriOptions::withTimeout);
    options = apply(options, "okuri.idle-poll", idlePoll, OkuriOptions::withIdlePoll);
    options =
        apply(
            options,
            "okuri.send-buffer",
            sendBuffer,
            (before, size) -> before.withSendBufferBytes(size.toBytes()));
    options =
        apply(options, "okuri.block-when-full", blockWhenFull, OkuriOptions::withBlockWhenFull);
    return peers == null || peers.isBlank() || peers.equals("off")
        ? options
        : options.withPeers(peerOptions(peers));
  }

  /** The queues that are named here or have workers, with their settings. */
  Map<String, QueueOptions> queueOptions(List<String> ofWorkers) {
    Set<String> names = new TreeSet<>(ofWorkers);
    List<String> all = Stream.concat(ofWorkers.stream(), queues.keySet().stream()).toList();
    for (String key : queues.keySet()) {
      if (all.stream().noneMatch(name -> !name.equals(key) && asVariable(name).equals(key))) {
        names.add(
            ConfigurationException.blaming("okuri.queues." + key, () -> new QueueName(key))
                .value());
      }
    }
    return names.stream()
        .collect(
            Collectors.toMap(
                name -> name,
                name ->
                    ofQueue(name)
                        .map(settings -> settings.options("okuri.queues." + name + "."))
                        .orElse(QueueOptions.none())));
  }

  Optional<QueueProperties> ofQueue(String name) {
    return Optional.ofNullable(queues.getOrDefault(name, queues.get(asVariable(name))));
  }

  /** The key that Spring makes of a queue's name in an environment variable. */
  private static String asVariable(String name) {
    return name.toLowerCase(Locale.ROOT).replaceAll("[^a-z0-9]", "");
  }

  private PeerOptions peerOptions(String address) {
    PeerOptions options =
        address.equals("connect")
            ? PeerOptions.connectOnly()
            : ConfigurationException.blaming("okuri.peers", () -> PeerOptions.listenOn(address));
    return StringUtils.hasText(advertise)
        ? apply(options, "okuri.advertise", advertise, PeerOptions::withAdvertisedAddress)
        : options;
  }

  /** Leaves out the store's URL, which may have a secret. */
  @Override
  public String toString() {
    return "OkuriProperties";
  }
}
