package io.okuri.sqs.http;

import static java.util.Objects.requireNonNullElse;
import static java.util.concurrent.CompletableFuture.completedFuture;

import io.okuri.sqs.protocol.HttpReply;
import io.okuri.sqs.protocol.Protocol;
import io.okuri.sqs.protocol.SqsError;
import io.okuri.sqs.state.ReadinessCheck;
import io.okuri.sqs.util.Futures;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.eclipse.jetty.http.HttpMethod;
import org.eclipse.jetty.http.HttpStatus;
import org.eclipse.jetty.server.Handler;
import org.eclipse.jetty.server.Request;
import org.eclipse.jetty.server.Response;
import org.eclipse.jetty.util.Callback;

/** Tells SQS requests from probes. */
final class RequestRouter extends Handler.Abstract {
  private static final Set<String> PROBES = Set.of("/health", "/ready", "/metrics");
  private final SqsExchange.Context context;
  private final ReadinessCheck readiness;
  private final HeaderTimeout headerTimeout;

  RequestRouter(
      SqsExchange.Context context, ReadinessCheck readiness, HeaderTimeout headerTimeout) {
    this.context = context;
    this.readiness = readiness;
    this.headerTimeout = headerTimeout;
  }

  @Override
  public boolean handle(Request request, Response response, Callback callback) {
    headerTimeout.arrived(request);
    if (isAction(request)) {
      new SqsExchange(context, request, response, callback).start();
    } else {
      Futures.when(
          Futures.attempt(() -> other(request)),
          reply -> reply.write(response, callback),
          failure ->
              Protocol.likeliestFor(request)
                  .reply(context.errors().explain(failure))
                  .write(response, callback));
    }
    return true;
  }

  /** Answers in SQS's form for what Jetty itself refuses: bad HTTP, and requests during a stop. */
  static boolean handleError(Request request, Response response, Callback callback) {
    int status = response.getStatus();
    SqsError error =
        switch (status) {
          case HttpStatus.SERVICE_UNAVAILABLE_503 -> SqsError.UNAVAILABLE;
          case HttpStatus.INTERNAL_SERVER_ERROR_500 -> SqsError.INTERNAL_FAILURE;
          case HttpStatus.URI_TOO_LONG_414, HttpStatus.REQUEST_HEADER_FIELDS_TOO_LARGE_431 ->
              SqsError.REQUEST_TOO_LARGE;
          default -> SqsError.MALFORMED;
        };
    Protocol.likeliestFor(request)
        .reply(error.because(HttpStatus.getMessage(status) + "."))
        .write(response, callback);
    return true;
  }

  private CompletableFuture<HttpReply> other(Request request) {
    context.authenticator().admitProbe(request);
    return switch (String.valueOf(request.getHttpURI().getPath())) {
      case "/health" -> completedFuture(HttpReply.text(HttpStatus.OK_200, "ok"));
      case "/ready" -> readiness.isReady().thenApply(RequestRouter::readiness);
      case "/metrics" -> completedFuture(context.metrics().scrape());
      default ->
          completedFuture(
              HttpReply.text(
                  HttpStatus.NOT_FOUND_404,
                  "This is an SQS endpoint. It also has /health, /ready and /metrics."));
    };
  }

  private static HttpReply readiness(boolean ready) {
    return ready
        ? HttpReply.text(HttpStatus.OK_200, "ready")
        : HttpReply.text(HttpStatus.SERVICE_UNAVAILABLE_503, "the store does not answer");
  }

  private static boolean isAction(Request request) {
    return HttpMethod.POST.is(request.getMethod())
        || (HttpMethod.GET.is(request.getMethod())
            && !requireNonNullElse(request.getHttpURI().getQuery(), "").isEmpty()
            && !PROBES.contains(request.getHttpURI().getPath()));
  }
}
