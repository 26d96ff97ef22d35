package io.okuri.sqs.http;

import static java.util.Objects.requireNonNullElse;

import io.okuri.sqs.action.ActionTable;
import io.okuri.sqs.auth.Authenticator;
import io.okuri.sqs.protocol.ActionRequest;
import io.okuri.sqs.protocol.ErrorTranslator;
import io.okuri.sqs.protocol.Fields;
import io.okuri.sqs.protocol.Form;
import io.okuri.sqs.protocol.HttpReply;
import io.okuri.sqs.protocol.Json;
import io.okuri.sqs.protocol.Protocol;
import io.okuri.sqs.protocol.QueryParser;
import io.okuri.sqs.protocol.QueueAddresses;
import io.okuri.sqs.protocol.SqsError;
import io.okuri.sqs.protocol.SqsErrorException;
import io.okuri.sqs.state.GatewayMetrics;
import io.okuri.sqs.state.MemoryBudget;
import io.okuri.sqs.util.Futures;
import java.net.URI;
import java.time.Duration;
import java.util.Map;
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
  private final Protocol protocol;
  private final MemoryBudget.Reservation reservation;
  private final DisconnectDetector disconnects;
  private volatile Runnable undo = () -> {};

  /** In the Query protocol it is not known until the body has come. */
  private volatile String action;

  SqsExchange(Context context, Request request, Response response, Callback callback) {
    String target = requireNonNullElse(request.getHeaders().get(Protocol.TARGET_HEADER), "");
    this.protocol =
        request.getHeaders().contains(Protocol.TARGET_HEADER) ? Protocol.JSON : Protocol.QUERY;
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
            .thenCompose(this::act)
            .thenApply(result -> protocol.reply(action, result)),
        reply -> finish("OK", reply),
        failure -> {
          undo.run();
          SqsErrorException refusal = context.errors().explain(failure);
          finish(refusal.error().code(), protocol.reply(refusal));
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
      if (!reservation.enter()) {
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

  private CompletableFuture<Map<String, Object>> act(byte[] body) {
    Fields input = protocol == Protocol.JSON ? Json.parse(body) : parseQuery(body);
    if (action.equals("ReceiveMessage") && !reservation.mayWait()) {
      throw MemoryBudget.exhausted();
    }
    return context
        .actions()
        .start(
            action,
            new ActionRequest(
                protocol,
                input,
                QueueAddresses.of(request, context.publicUrl()),
                Optional.ofNullable(request.getHeaders().get("X-Amzn-Trace-Id")),
                this));
  }

  private Fields parseQuery(byte[] body) {
    Map<String, String> parameters = Form.decode(body, Form.inUrl(request));
    action = parameters.getOrDefault("Action", "");
    if (action.isEmpty()) {
      throw SqsError.MISSING_ACTION.because(
          "The request needs the parameter Action, or the header X-Amz-Target.");
    }
    String path = request.getHttpURI().getPath();
    if (QueueAddresses.isQueuePath(path, context.publicUrl())) {
      parameters.putIfAbsent("QueueUrl", path);
    }
    return QueryParser.parse(parameters);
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
