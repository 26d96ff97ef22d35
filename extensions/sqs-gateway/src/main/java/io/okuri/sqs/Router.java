package io.okuri.sqs;

import static java.util.Objects.requireNonNullElse;
import static java.util.concurrent.CompletableFuture.completedFuture;

import java.util.concurrent.CompletableFuture;
import org.eclipse.jetty.http.HttpMethod;
import org.eclipse.jetty.http.HttpStatus;
import org.eclipse.jetty.server.Handler;
import org.eclipse.jetty.server.Request;
import org.eclipse.jetty.server.Response;
import org.eclipse.jetty.util.Callback;

/** Tells SQS requests from probes, and from what the gateway does not speak. */
final class Router extends Handler.Abstract {
  private final Exchange.Context context;
  private final Readiness readiness;
  private final SlowHeaders slowHeaders;

  Router(Exchange.Context context, Readiness readiness, SlowHeaders slowHeaders) {
    this.context = context;
    this.readiness = readiness;
    this.slowHeaders = slowHeaders;
  }

  @Override
  public boolean handle(Request request, Response response, Callback callback) {
    slowHeaders.arrived(request);
    String target = request.getHeaders().get("X-Amz-Target");
    if (target != null && HttpMethod.POST.is(request.getMethod()) && !hasQuery(request)) {
      new Exchange(context, target, request, response, callback).start();
    } else {
      Futures.when(
          Futures.attempt(() -> other(request)),
          reply -> reply.write(response, callback),
          failure -> Reply.of(context.failures().explain(failure)).write(response, callback));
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
    Reply.of(error.because(HttpStatus.getMessage(status) + ".")).write(response, callback);
    return true;
  }

  private CompletableFuture<Reply> other(Request request) {
    context.gate().admitProbe(request);
    if (HttpMethod.POST.is(request.getMethod())) {
      BodyReader reader = new BodyReader(request, context.budget().share());
      reader.refuse(SqsError.UNSUPPORTED.because("The Query protocol is unsupported."));
      return reader
          .read(context.patience())
          .handle((body, refusal) -> Reply.queryProtocolUnsupported());
    }
    return switch (String.valueOf(request.getHttpURI().getPath())) {
      case "/health" -> completedFuture(Reply.text(HttpStatus.OK_200, "ok"));
      case "/ready" -> readiness.isReady().thenApply(Router::readiness);
      case "/metrics" -> completedFuture(context.metrics().scrape());
      default ->
          completedFuture(
              hasQuery(request)
                  ? Reply.queryProtocolUnsupported()
                  : Reply.text(
                      HttpStatus.NOT_FOUND_404,
                      "This is an SQS endpoint. It also has /health, /ready and /metrics."));
    };
  }

  private static Reply readiness(boolean ready) {
    return ready
        ? Reply.text(HttpStatus.OK_200, "ready")
        : Reply.text(HttpStatus.SERVICE_UNAVAILABLE_503, "the store does not answer");
  }

  private static boolean hasQuery(Request request) {
    return !requireNonNullElse(request.getHttpURI().getQuery(), "").isEmpty();
  }
}
