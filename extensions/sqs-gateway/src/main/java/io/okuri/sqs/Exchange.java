package io.okuri.sqs;

import java.net.URI;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.eclipse.jetty.http.HttpHeader;
import org.eclipse.jetty.io.EndPoint;
import org.eclipse.jetty.server.Request;
import org.eclipse.jetty.server.Response;
import org.eclipse.jetty.util.Callback;
import org.eclipse.jetty.util.thread.Scheduler;

/** One SQS request, from its headers to the last byte of its reply. */
final class Exchange implements Call.Client {
  private static final String TARGET_PREFIX = "AmazonSQS.";
  private static final int BYTES_PER_PATIENCE = 4 << 20;

  /** What all exchanges share. */
  record Context(
      Gate gate,
      Budget budget,
      Actions actions,
      Failures failures,
      Metrics metrics,
      Optional<URI> publicUrl,
      Duration patience) {}

  private final Context context;
  private final Request request;
  private final Response response;
  private final Callback callback;
  private final String action;
  private final Budget.Share share;
  private final Hangup hangup;
  private volatile Runnable undo = () -> {};

  Exchange(Context context, String target, Request request, Response response, Callback callback) {
    this.context = context;
    this.request = request;
    this.response = response;
    this.callback = callback;
    this.action =
        target.startsWith(TARGET_PREFIX) ? target.substring(TARGET_PREFIX.length()) : target;
    this.share = context.budget().share();
    this.hangup = new Hangup(request);
  }

  void start() {
    // Waiting for the store or for messages is not idleness. Reads and writes still time out.
    request.addIdleTimeoutListener(timeout -> false);
    Futures.when(
        Futures.attempt(this::admittedBody)
            .thenCompose(body -> context.actions().start(action, () -> call(body)))
            .thenApply(Reply::of),
        reply -> finish("OK", reply),
        failure -> {
          undo.run();
          Refusal refusal = context.failures().explain(failure);
          finish(refusal.error().code(), Reply.of(refusal));
        });
  }

  @Override
  public void watch(Runnable gone) {
    hangup.watch(gone);
  }

  @Override
  public boolean hasGone() {
    return hangup.hasHappened();
  }

  @Override
  public boolean reserve(long bytes) {
    return share.grow(bytes);
  }

  @Override
  public void ifUndelivered(Runnable undo) {
    this.undo = undo;
  }

  private CompletableFuture<byte[]> admittedBody() {
    BodyReader reader = new BodyReader(request, share);
    try {
      Consumer<byte[]> check = context.gate().admit(request);
      if (!share.enter(action.equals("ReceiveMessage"))) {
        throw Budget.exhausted();
      }
      return reader
          .read(context.patience())
          .thenApply(
              body -> {
                check.accept(body);
                return body;
              });
    } catch (Refusal refusal) {
      reader.refuse(refusal);
      return reader.read(context.patience());
    }
  }

  private Call call(byte[] body) {
    return new Call(Json.parse(body), Addresses.of(request, context.publicUrl()), this);
  }

  private void finish(String outcome, Reply reply) {
    // A name that a client made up must not become a label.
    String label = context.actions().has(action) ? action : "Unsupported";
    context
        .metrics()
        .request(
            label, outcome, Duration.ofNanos(System.nanoTime() - request.getHeadersNanoTime()));
    if (!hangup.stop()) {
      response.getHeaders().put(HttpHeader.CONNECTION, "close");
    }
    write(reply);
  }

  /** An idle timeout would let a client hold its share for as long as it trickles. */
  private void write(Reply reply) {
    EndPoint connection = request.getConnectionMetaData().getConnection().getEndPoint();
    Duration allowed =
        context.patience().multipliedBy(1 + reply.body().length() / BYTES_PER_PATIENCE);
    Scheduler.Task deadline =
        request.getComponents().getScheduler().schedule(connection::close, allowed);
    reply.write(
        response,
        Callback.from(
            () -> {
              deadline.cancel();
              share.close();
              callback.succeeded();
            },
            failure -> {
              deadline.cancel();
              share.close();
              undo.run();
              callback.failed(failure);
            }));
  }
}
