package io.okuri.sqs.protocol;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ThreadLocalRandom;
import org.eclipse.jetty.http.HttpHeader;
import org.eclipse.jetty.http.HttpStatus;
import org.eclipse.jetty.io.Content;
import org.eclipse.jetty.server.Response;
import org.eclipse.jetty.util.Callback;

/** A whole HTTP response. */
public record HttpReply(int status, Map<String, String> headers, ChunkedBuffer body) {
  private static final String TYPE = "Content-Type";
  private static final String JSON = "application/x-amz-json-1.0";

  public static HttpReply of(Map<String, Object> result) {
    return new HttpReply(HttpStatus.OK_200, Map.of(TYPE, JSON), json(result));
  }

  public static HttpReply of(SqsErrorException refusal) {
    SqsError error = refusal.error();
    String forOldCode = error.code() + (error.isSendersFault() ? ";Sender" : ";Receiver");
    Map<String, String> body =
        Map.of("__type", "com.amazonaws.sqs#" + error.shape(), "message", refusal.reason());
    return new HttpReply(
        error.status(), Map.of(TYPE, JSON, "x-amzn-query-error", forOldCode), json(body));
  }

  /** In XML, since that is all that a client of the Query protocol can read. */
  public static HttpReply queryProtocolUnsupported() {
    return text(
        SqsError.UNSUPPORTED.status(),
        "text/xml",
        "<ErrorResponse><Error><Type>Sender</Type><Code>"
            + SqsError.UNSUPPORTED.code()
            + "</Code><Message>The Query protocol is unsupported. Upgrade to an AWS SDK that speaks SQS's JSON protocol.</Message></Error></ErrorResponse>");
  }

  public static HttpReply text(int status, String text) {
    return text(status, "text/plain; charset=utf-8", text + "\n");
  }

  public static HttpReply text(int status, String type, String text) {
    byte[] bytes = text.getBytes(UTF_8);
    ChunkedBuffer body = new ChunkedBuffer();
    body.write(bytes, 0, bytes.length);
    return new HttpReply(status, Map.of(TYPE, type), body);
  }

  public void write(Response response, Callback callback) {
    ThreadLocalRandom random = ThreadLocalRandom.current();
    response.setStatus(status);
    headers.forEach(response.getHeaders()::put);
    response
        .getHeaders()
        .put("x-amzn-RequestId", new UUID(random.nextLong(), random.nextLong()).toString());
    response.getHeaders().put("X-Content-Type-Options", "nosniff");
    response.getHeaders().put(HttpHeader.CONTENT_LENGTH, body.length());
    Content.copy(body.toSource(), response, callback);
  }

  private static ChunkedBuffer json(Map<String, ?> object) {
    ChunkedBuffer body = new ChunkedBuffer();
    Json.write(object, body);
    return body;
  }
}
