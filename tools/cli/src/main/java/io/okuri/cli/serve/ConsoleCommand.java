package io.okuri.cli.serve;

import io.okuri.Okuri;
import io.okuri.OkuriOptions;
import io.okuri.cli.command.CommandContext;
import io.okuri.cli.command.Subcommand;
import io.okuri.cli.console.CallerEnvironment;
import io.okuri.cli.console.CommandFailure;
import io.okuri.console.ConsoleOptions;
import io.okuri.console.ConsoleServer;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

@Command(
    description = {
      "Serve a web console for the store's queues.",
      "Prints its URL once it is serving. It serves this host only, unless OKURI_CONSOLE_PASSWORD"
          + " has a password. Each change is logged on standard error."
    },
    footer =
        """

        Examples:
          okuri console --demo
          okuri console --host 0.0.0.0 --keystore server.p12 --read-only""")
public final class ConsoleCommand implements Subcommand {
  @Option(
      names = "--host",
      paramLabel = "H",
      description = "The address to listen on. Default: 127.0.0.1.")
  String host = "127.0.0.1";

  @Option(
      names = "--port",
      paramLabel = "N",
      description = "The port, or 0 for any that is free. Default: 9325.")
  Integer port = 9325;

  @Option(names = "--read-only", description = "Refuse every change.")
  boolean readOnly;

  @Option(names = "--hide-bodies", description = "Hide bodies, results and the text of errors.")
  boolean hideBodies;

  @Option(
      names = "--keystore",
      paramLabel = "FILE",
      description =
          "Serve HTTPS with this PKCS #12 or JKS file. Its password is in "
              + ServeCommand.PASSWORD
              + ".")
  @Nullable String keystore;

  @Option(names = "--demo", description = "Show a scratch store in memory, with sample traffic.")
  boolean demo;

  @Override
  @SuppressWarnings("try")
  public void run(CommandContext context) {
    ConsoleServer.Builder builder = builder(context.caller());
    if (!demo) {
      Okuri node = context.open();
      node.queues(); // A wrong store must fail before the console says that it is up.
      serve(context, builder, node);
    } else if (context.hasStoreOption()) {
      throw CommandFailure.usage("--demo has a store of its own. Leave --store out");
    } else {
      try (Okuri node = Okuri.open("mem:demo", OkuriOptions.defaults().withName("demo-worker"));
          SampleTraffic traffic = SampleTraffic.start(node)) {
        serve(context, builder, node);
      }
    }
  }

  private ConsoleServer.Builder builder(CallerEnvironment caller) {
    ConsoleServer.Builder builder =
        ConsoleServer.builder()
            .host(host)
            .port(port)
            .options(ConsoleOptions.defaults().withReadOnly(readOnly).withHideBodies(hideBodies));
    Optional.ofNullable(caller.env().get("OKURI_CONSOLE_PASSWORD")).ifPresent(builder::password);
    return keystore == null
        ? builder
        : builder.tls(
            caller.directory().resolve(keystore),
            caller.env().getOrDefault(ServeCommand.PASSWORD, "").toCharArray());
  }

  private static void serve(CommandContext context, ConsoleServer.Builder builder, Okuri node) {
    try (StderrLog log = StderrLog.of("io.okuri.console", context.caller());
        ConsoleServer console = builder.start(node)) {
      log.announceAndWait(context, console.uri(), "serving the console");
    }
  }
}
