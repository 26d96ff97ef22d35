package io.okuri.cli.serve;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.okuri.OkuriOptions;
import io.okuri.cli.command.CommandContext;
import io.okuri.cli.command.FaultReporter;
import io.okuri.cli.command.Subcommand;
import io.okuri.cli.console.CallerEnvironment;
import io.okuri.cli.console.CommandFailure;
import io.okuri.spi.ConditionalObjectStore;
import io.okuri.sqs.SqsGateway;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.time.Duration;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
    description = {
      "Serve the store's queues to Amazon SQS clients.",
      "Prints its URL once it is serving. With keys, every request must be signed with one. With"
          + " none, it serves this host only. SIGTERM or Ctrl-C stops it gracefully."
    },
    footer =
        """

        Examples:
          okuri serve
          okuri serve --host 0.0.0.0 --keys keys.txt --keystore server.p12""")
public final class ServeCommand implements Subcommand {
  private static final String KEYS = "OKURI_SQS_KEYS";
  static final String PASSWORD = "OKURI_KEYSTORE_PASSWORD";
  private static final int MAX_KEYS_BYTES = 1 << 20;

  @Option(
      names = "--host",
      paramLabel = "H",
      description = "The address to listen on. Default: 127.0.0.1.")
  String host = "127.0.0.1";

  @Option(
      names = "--port",
      paramLabel = "N",
      description = "The port, or 0 for any that is free. Default: 9324.")
  Integer port = 9324;

  @Option(
      names = "--keys",
      paramLabel = "FILE",
      description =
          "Access keys, as lines of ID:SECRET. Default: those in " + KEYS + ", else none.")
  @Nullable String keysFile;

  @Option(
      names = "--keystore",
      paramLabel = "FILE",
      description =
          "Serve HTTPS with this PKCS #12 or JKS file. Its password is in " + PASSWORD + ".")
  @Nullable String keystore;

  @Option(
      names = "--public-url",
      paramLabel = "URL",
      description =
          "How clients reach it through a proxy. Any but a loopback one needs keys. Default: as"
              + " each request's headers say.")
  @Nullable URI publicUrl;

  @Option(
      names = "--linger",
      paramLabel = "D",
      description = "How long a send waits for others to share its write. Default: 100ms.")
  Duration linger = OkuriOptions.defaults().linger();

  @Option(
      names = "--encrypted-store",
      description =
          "Say that the bucket is encrypted, so that SqsManagedSseEnabled is accepted. Amazon S3, R2, GCS and Azure need no such word.")
  boolean encryptedStore;

  @Option(
      names = "--enforce-retention",
      description =
          "Discard the messages that are not received within their queue's MessageRetentionPeriod. Default: nothing expires.")
  boolean enforceRetention;

  @Override
  public void run(CommandContext context) {
    CallerEnvironment caller = context.caller();
    SqsGateway.Builder builder =
        SqsGateway.builder()
            .host(host)
            .port(port)
            .encryptedStore(encryptedStore)
            .enforceRetention(enforceRetention)
            .node(
                context
                    .withFleetFlags(OkuriOptions.defaults())
                    .withLinger(linger)
                    .withListener(new FaultReporter(caller)));
    keys(caller).ifPresent(builder::keys);
    if (keystore != null) {
      builder.tls(
          caller.directory().resolve(keystore),
          caller.env().getOrDefault(PASSWORD, "").toCharArray());
    }
    if (publicUrl != null) {
      builder.publicUrl(publicUrl);
    }

    try (StderrLog log = StderrLog.of("io.okuri.sqs", caller);
        ConditionalObjectStore store = context.clients().get();
        SqsGateway gateway = builder.start(store)) {
      log.announceAndWait(context, gateway.uri(), "serving SQS clients");
    }
  }

  /** A variable that is set but empty is an error, not a way to turn the check off. */
  private Optional<String> keys(CallerEnvironment caller) {
    if (keysFile == null) {
      return Optional.ofNullable(caller.env().get(KEYS));
    }
    try (InputStream in = caller.open(keysFile)) {
      byte[] text = in.readNBytes(MAX_KEYS_BYTES);
      if (in.read() >= 0) {
        throw CommandFailure.usage(
            keysFile + " is over 1 MiB. Give a file with lines of ID:SECRET");
      }
      return Optional.of(new String(text, UTF_8));
    } catch (IOException e) {
      throw new CommandFailure("cannot read " + keysFile + ": " + e.getMessage());
    }
  }
}
