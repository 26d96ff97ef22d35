package io.okuri.sqs;

import static java.util.Objects.requireNonNull;

import io.okuri.Okuri;
import io.okuri.OkuriException;
import io.okuri.OkuriOptions;
import io.okuri.spi.ConditionalObjectStore;
import io.okuri.spi.StoreUrl;
import io.okuri.spi.Stores;
import io.okuri.sqs.action.ActionTable;
import io.okuri.sqs.action.ReceiveAction;
import io.okuri.sqs.auth.AccessKeys;
import io.okuri.sqs.auth.Authenticator;
import io.okuri.sqs.auth.LoopbackAuthenticator;
import io.okuri.sqs.auth.SignatureAuthenticator;
import io.okuri.sqs.http.HttpListener;
import io.okuri.sqs.http.KeystoreLoader;
import io.okuri.sqs.http.SqsExchange;
import io.okuri.sqs.mapping.QueueAttributes;
import io.okuri.sqs.mapping.RetentionPolicy;
import io.okuri.sqs.move.MoveTaskRunner;
import io.okuri.sqs.protocol.ErrorTranslator;
import io.okuri.sqs.protocol.SqsText;
import io.okuri.sqs.state.GatewayMetrics;
import io.okuri.sqs.state.MemoryBudget;
import io.okuri.sqs.state.QueueCache;
import io.okuri.sqs.state.ReadinessCheck;
import java.net.InetSocketAddress;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Optional;
import javax.net.ssl.SSLContext;

/**
 * A server through which Amazon SQS clients use the queues in a store.
 *
 * <pre>{@code
 * try (SqsGateway gateway = SqsGateway.builder().port(9324).start("s3://jobs/prod")) {
 *   SqsClient sqs = SqsClient.builder().endpointOverride(gateway.uri()).build();
 *   ...
 * }
 * }</pre>
 *
 * <p>It is a node like any other: it keeps nothing that matters, and any number of gateways and
 * embedded nodes may serve one queue. It replies to a change only once that is in the bucket.
 */
public final class SqsGateway implements AutoCloseable {
  private final Runnable closeStore;
  private final Okuri node;
  private final MoveTaskRunner moves;
  private final QueueCache queues;
  private final HttpListener listener;
  private final ReceiveAction receiveAction;
  private final URI uri;
  private boolean closed;

  private SqsGateway(
      Builder settings,
      InetSocketAddress address,
      Okuri node,
      GatewayMetrics metrics,
      QueueAttributes attributes,
      Runnable closeStore) {
    this.closeStore = closeStore;
    this.node = node;
    this.queues = new QueueCache(node, settings.retention, System::nanoTime);
    // Twice as many as can have a request under way, so that the rest can be told to wait.
    this.listener =
        new HttpListener(address, settings.tls, settings.memory / MemoryBudget.OVERHEAD * 2);
    ErrorTranslator errors = new ErrorTranslator();
    this.receiveAction = new ReceiveAction(queues, listener.executor(), errors, metrics);
    this.moves = new MoveTaskRunner(settings.node.clock(), errors);
    MemoryBudget budget = new MemoryBudget(settings.memory);
    metrics.gauge("okuri_sqs_memory_bytes", "Memory that is charged to requests", budget::used);
    SqsExchange.Context context =
        new SqsExchange.Context(
            settings.authenticator(),
            budget,
            new ActionTable(queues, attributes, receiveAction, moves, errors, metrics),
            errors,
            metrics,
            settings.publicUrl,
            settings.clientTimeout);
    Duration grace = settings.node.timeout().plus(settings.node.linger());
    this.uri = listener.start(context, new ReadinessCheck(queues, errors), grace);
  }

  /** Sets up a gateway. */
  public static Builder builder() {
    return new Builder();
  }

  /** Where it listens, with the port that it was given if it asked for 0. */
  public URI uri() {
    return uri;
  }

  /**
   * Stops taking requests, ends long polls with no messages, answers the other requests that are
   * under way, fails its message move tasks, and closes its node. If the store does not answer,
   * this can take about twice the node's timeout.
   */
  @Override
  public synchronized void close() {
    if (!closed) {
      closed = true;
      try (node;
          moves;
          queues;
          listener) {
        listener.refuseMore();
        receiveAction.stop();
      } finally {
        closeStore.run();
      }
    }
  }

  /** A gateway's settings. Each method refuses a bad value at once. Not thread-safe. */
  public static final class Builder {
    private static final int MIN_MEMORY = 32 << 20;
    private static final int MAX_MEMORY = 1 << 30;

    private String host = "127.0.0.1";
    private int port = 9324;
    private Optional<AccessKeys> keys = Optional.empty();
    private Optional<SSLContext> tls = Optional.empty();
    private Optional<URI> publicUrl = Optional.empty();
    private OkuriOptions node = OkuriOptions.defaults();
    private boolean encryptedStore;
    private RetentionPolicy retention = new RetentionPolicy(false);
    private Duration clientTimeout = Duration.ofSeconds(10);
    private int memory =
        (int) Math.max(MIN_MEMORY, Math.min(MAX_MEMORY, Runtime.getRuntime().maxMemory() / 4));

    private Builder() {}

    /**
     * The address to listen on: 127.0.0.1 by default. Any but a loopback one needs {@link #keys}.
     */
    public Builder host(String host) {
      if (host.isBlank()) {
        throw new IllegalArgumentException("the host is empty");
      }
      this.host = host;
      return this;
    }

    /** The port to listen on: 9324 by default, and 0 for any that is free. */
    public Builder port(int port) {
      if (port < 0 || port > 65_535) {
        throw new IllegalArgumentException("the port must be from 0 to 65535, not " + port);
      }
      this.port = port;
      return this;
    }

    /**
     * Serves only requests that are signed with one of these keys, each of which may do everything.
     * By default no signature is checked.
     *
     * @param pairs of the form {@code ID:SECRET}, separated by commas or white space. A line that
     *     starts with {@code #} is a comment
     * @throws IllegalArgumentException if there is no pair, an id is repeated, or a secret is not
     *     16 to 256 ASCII characters. The message quotes none of the text
     */
    public Builder keys(String pairs) {
      this.keys = Optional.of(AccessKeys.parse(pairs));
      return this;
    }

    /** Serves HTTPS, and no plain HTTP, with this context's certificate. */
    public Builder tls(SSLContext context) {
      this.tls = Optional.of(context);
      return this;
    }

    /**
     * Serves HTTPS with the private key in a PKCS #12 or JKS keystore, which is read now.
     *
     * @throws IllegalArgumentException if it cannot be read, or has no private key
     */
    public Builder tls(Path keystore, char[] password) {
      return tls(KeystoreLoader.serverContext(keystore, password));
    }

    /**
     * The URL by which clients reach the gateway through a proxy. Queue URLs start with it, and a
     * signature may be made for it. By default a queue URL follows the request's own headers. Any
     * but a loopback one needs {@link #keys}.
     */
    public Builder publicUrl(URI url) {
      if (!("http".equals(url.getScheme()) || "https".equals(url.getScheme()))
          || url.getHost() == null
          || url.getRawUserInfo() != null
          || url.getRawQuery() != null
          || url.getRawFragment() != null) {
        throw new IllegalArgumentException(
            "the public URL must be like https://host:port/path, with no user or query");
      }
      this.publicUrl = Optional.of(URI.create(url.toString().replaceFirst("/+$", "")));
      return this;
    }

    /**
     * The options of the gateway's node, such as its linger. The gateway overrides {@code
     * sendBufferBytes} and {@code blockWhenFull}: it throttles requests by {@link #memoryBytes}
     * instead.
     */
    public Builder node(OkuriOptions options) {
      this.node = requireNonNull(options);
      return this;
    }

    /**
     * Says that the store encrypts what it holds, where its adapter {@linkplain
     * ConditionalObjectStore#encryptsAtRest cannot tell}. Only then is {@code SqsManagedSseEnabled}
     * accepted.
     */
    public Builder encryptedStore(boolean encrypted) {
      this.encryptedStore = encrypted;
      return this;
    }

    /**
     * Whether a message that is not received within its queue's {@code MessageRetentionPeriod} is
     * discarded. By default the attribute has no effect. This sets the {@linkplain
     * io.okuri.QueueOptions#withExpireAfter expiry} of each queue that the gateway serves, if that
     * has format 2 and no expiry, and an SQS client created it or set its period. The queue keeps
     * that expiry until it is removed.
     */
    public Builder enforceRetention(boolean enforce) {
      this.retention = new RetentionPolicy(enforce);
      return this;
    }

    /**
     * How many bytes requests may hold before more are throttled, from 32 MiB to 1 GiB. The default
     * is a quarter of the heap, within that range.
     */
    public Builder memoryBytes(long bytes) {
      if (bytes < MIN_MEMORY || bytes > MAX_MEMORY) {
        throw new IllegalArgumentException("the memory must be from 32 MiB to 1 GiB");
      }
      this.memory = (int) bytes;
      return this;
    }

    /**
     * How long a client may take over its headers, then over its body, and then over reading its
     * reply: 10 s by default. A large reply gets as long again for each 4 MiB.
     */
    public Builder clientTimeout(Duration timeout) {
      if (timeout.toMillis() < 100 || timeout.compareTo(Duration.ofMinutes(10)) > 0) {
        throw new IllegalArgumentException("the client timeout must be from 100ms to 10m");
      }
      this.clientTimeout = timeout;
      return this;
    }

    /**
     * Starts a gateway on the store at a URL, and returns once it is serving.
     *
     * @throws IllegalArgumentException if the URL is bad, or the host is unknown, or there are no
     *     keys and the host or the public URL is not a loopback one
     * @throws OkuriException if the store cannot be read, or the port cannot be had
     */
    public SqsGateway start(String storeUrl) {
      InetSocketAddress address = address();
      ConditionalObjectStore store = Stores.open(StoreUrl.parse(storeUrl), node.classLoader());
      try {
        return start(address, store, store::close);
      } catch (RuntimeException e) {
        store.close();
        throw e;
      }
    }

    /** As {@link #start(String)}, on a store that the caller closes after the gateway. */
    public SqsGateway start(ConditionalObjectStore store) {
      return start(address(), store, () -> {});
    }

    private SqsGateway start(
        InetSocketAddress address, ConditionalObjectStore store, Runnable closeStore) {
      GatewayMetrics metrics = new GatewayMetrics();
      // The budget must run out before the send buffer does, since it refuses a request whole,
      // where the buffer could leave a gap in a FIFO batch.
      Okuri opened =
          Okuri.open(
              store,
              node.withSendBufferBytes(MAX_MEMORY)
                  .withBlockWhenFull(false)
                  .withListener(metrics.listener().andThen(node.listener())));
      try {
        ReadinessCheck.reach(opened);
        return new SqsGateway(
            this,
            address,
            opened,
            metrics,
            new QueueAttributes(encryptedStore || store.encryptsAtRest()),
            closeStore);
      } catch (RuntimeException e) {
        opened.close();
        throw e;
      }
    }

    private InetSocketAddress address() {
      InetSocketAddress address = new InetSocketAddress(host, port);
      if (address.isUnresolved()) {
        throw new IllegalArgumentException("unknown host " + SqsText.quoted(host));
      }
      if (keys.isEmpty() && !address.getAddress().isLoopbackAddress()) {
        throw new IllegalArgumentException(
            "with no access keys, anyone who reaches "
                + SqsText.quoted(host)
                + " could use every queue. Give keys, or listen on 127.0.0.1");
      }
      if (keys.isEmpty()
          && !publicUrl.map(URI::getHost).map(LoopbackAuthenticator::isLoopback).orElse(true)) {
        throw new IllegalArgumentException(
            "with no access keys, anyone who reaches the public URL could use every queue. Give keys");
      }
      return address;
    }

    private Authenticator authenticator() {
      return keys.<Authenticator>map(given -> new SignatureAuthenticator(given, publicUrl))
          .orElseGet(LoopbackAuthenticator::new);
    }
  }
}
