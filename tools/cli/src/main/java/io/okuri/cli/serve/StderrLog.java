package io.okuri.cli.serve;

import io.okuri.cli.command.CommandContext;
import io.okuri.cli.console.CallerEnvironment;
import java.net.URI;
import java.util.concurrent.CompletableFuture;
import java.util.logging.Level;
import java.util.logging.LogRecord;
import java.util.logging.Logger;
import java.util.logging.StreamHandler;

/** The tool shows no logs, but a server's is the only account of what its clients did and met. */
final class StderrLog extends StreamHandler implements AutoCloseable {
  private final Logger logger;
  private final CallerEnvironment caller;

  private StderrLog(Logger logger, CallerEnvironment caller) {
    this.logger = logger;
    this.caller = caller;
  }

  static StderrLog of(String name, CallerEnvironment caller) {
    StderrLog log = new StderrLog(Logger.getLogger(name), caller);
    log.logger.setLevel(Level.INFO);
    log.logger.addHandler(log);
    return log;
  }

  /** Prints a server's address, and returns at a signal. */
  void announceAndWait(CommandContext context, URI address, String doing) {
    CompletableFuture<Void> stop = new CompletableFuture<>();
    context.onSignal(() -> stop.complete(null));
    context.out().line(address.toString());
    context.out().flush();
    if (caller.terminal()) {
      caller.tell(doing + ". Ctrl-C stops");
    }
    stop.join();
  }

  @Override
  public synchronized void publish(LogRecord record) {
    caller.tell(
        record.getMessage() + (record.getThrown() == null ? "" : ": " + record.getThrown()));
  }

  @Override
  public synchronized void close() {
    logger.removeHandler(this);
  }
}
