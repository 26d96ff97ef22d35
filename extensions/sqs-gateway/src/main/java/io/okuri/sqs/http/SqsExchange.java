package io.okuri.sqs.http;

import io.okuri.sqs.action.ActionTable;
import io.okuri.sqs.auth.Authenticator;
import io.okuri.sqs.protocol.ActionRequest;
import io.okuri.sqs.protocol.ErrorTranslator;
import io.okuri.sqs.protocol.HttpReply;
import io.okuri.sqs.protocol.Json;
import io.okuri.sqs.protocol.QueueAddresses;
import io.okuri.sqs.protocol.SqsErrorException;
import io.okuri.sqs.state.GatewayMetrics;
import io.okuri.sqs.state.MemoryBudget;
import io.okuri.sqs.util.Futures;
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
public final class SqsExchange implements ActionRequest.Client {
  private static final String TARGET_PREFIX = "AmazonSQS.";
  private static final int BYTES_PER_TIMEOUT = 4 << 20;

  /** What all exchanges share. */
  public record Context(
      Authenticator authenticator,
      MemoryBudget budget,
      ActionTable actions,
      ErrorTranslator errors,
      GatewayMetrics metrics,
      Optional<URI> publicUrl,
      Duration timeout) {}

  private final Context context;
  private final Request request;
  private final Response response;
  private final Callback callback;
  private final String action;
  private final MemoryBudget.Reservation reservation;
  private final DisconnectDetector disconnects;
  private volatile Runnable undo = () -> {};

  SqsExchange(
      Context context, String target, Request request, Response response, Callback callback) {
    this.context = context;
    this.request = request;
    this.response = response;
    this.callback = callback;
    this.action =
        target.startsWith(TARGET_PREFIX) ? target.substring(TARGET_PREFIX.length()) : target;
    this.reservation = context.budget().newReservation();
    this.disconnects = new DisconnectDetector(request);
  }

  void start() {
    // Waiting for the store or for messages is not idleness. Reads and writes still time out.
    request.addIdleTimeoutListener(idle -> false);
    Futures.when(
        Futures.attempt(this::admittedBody)
            .thenCompose(body -> context.actions().start(action, () -> call(body)))
            .thenApply(HttpReply::of),
        reply -> finish("OK", reply),
        failure -> {
          undo.run();
          SqsErrorException refusal = context.errors().explain(failure);
          finish(refusal.error().code(), HttpReply.of(refusal));
        });
  }

  @Override
  public void watch(Runnable gone) {
    disconnects.watch(gone);
  }

  @Override
  public boolean hasGone() {
    return disconnects.isDisconnected();
  }

  @Override
  public boolean reserve(long bytes) {
    return reservation.grow(bytes);
  }

  @Override
  public void ifUndelivered(Runnable undo) {
    this.undo = undo;
  }

  private CompletableFuture<byte[]> admittedBody() {
    BodyReader reader = new BodyReader(request, reservation);
    try {
      Consumer<byte[]> check = context.authenticator().admit(request);
      if (!reservation.enter(action.equals("ReceiveMessage"))) {
        throw MemoryBudget.exhausted();
      }
      return reader
          .read(context.timeout())
          .thenApply(
              body -> {
                check.accept(body);
                return body;
              });
    } catch (SqsErrorException refusal) {
      reader.refuse(refusal);
      return reader.read(context.timeout());
    }
  }

  private ActionRequest call(byte[] body) {
    return new ActionRequest(
        Json.parse(body), QueueAddresses.of(request, context.publicUrl()), this);
  }

  private void finish(String outcome, HttpReply reply) {
    // A name that a client made up must not become a label.
    String label = context.actions().has(action) ? action : "Unsupported";
    context
        .metrics()
        .request(
            label, outcome, Duration.ofNanos(System.nanoTime() - request.getHeadersNanoTime()));
    if (!disconnects.stop()) {
      response.getHeaders().put(HttpHeader.CONNECTION, "close");
    }
    write(reply);
  }

  /** An idle timeout would let a client hold its memory reservation for as long as it trickles. */
  private void write(HttpReply reply) {
    EndPoint connection = request.getConnectionMetaData().getConnection().getEndPoint();
    Duration allowed =
        context.timeout().multipliedBy(1 + reply.body().length() / BYTES_PER_TIMEOUT);
    Scheduler.Task deadline =
        request.getComponents().getScheduler().schedule(connection::close, allowed);
    reply.write(
        response,
        Callback.from(
            () -> {
              deadline.cancel();
              reservation.close();
              callback.succeeded();
            },
            failure -> {
              deadline.cancel();
              reservation.close();
              undo.run();
              callback.failed(failure);
            }));
  }
}
