package io.okuri.cli.serve;

import io.okuri.Okuri;
import io.okuri.OkuriListener;
import io.okuri.OkuriOptions;
import io.okuri.PeerOptions;
import io.okuri.cli.command.CommandContext;
import io.okuri.cli.command.Subcommand;
import io.okuri.cli.console.CallerEnvironment;
import io.okuri.cli.console.CommandFailure;
import java.util.concurrent.CompletableFuture;
import picocli.CommandLine.Command;

@Command(
    description = {
      "Commit for other nodes, and do nothing else.",
      "Prints its address once it listens. If another node coordinates already, it stands by to"
          + " take over. SIGTERM or Ctrl-C stops it gracefully."
    },
    footer =
        """

        Examples:
          okuri coordinate --peers 10.0.0.5:7411
          okuri coordinate --peers 0.0.0.0:7411 --advertise 10.0.0.5""")
public final class CoordinateCommand implements Subcommand {
  @Override
  public void run(CommandContext context) {
    OkuriOptions options = OkuriOptions.defaults().withListener(new Announcer(context.caller()));
    if (context.withFleetFlags(options).peers().flatMap(PeerOptions::listenAddress).isEmpty()) {
      throw CommandFailure.usage("coordinate needs an address to listen on. Add --peers HOST:PORT");
    }
    Okuri node = context.open(options);
    node.queues(); // Opening makes no request, and a wrong store must fail before it says it is up.

    CompletableFuture<Void> stop = new CompletableFuture<>();
    context.onSignal(() -> stop.complete(null));
    context.out().line(node.peerAddress().orElseThrow());
    context.out().flush();
    stop.join();
  }

  private record Announcer(CallerEnvironment caller) implements OkuriListener {
    @Override
    public void onCoordinatorChange(String address, boolean thisNode) {
      caller.tell(thisNode ? "this node coordinates" : "standing by: " + address + " coordinates");
    }
  }
}
