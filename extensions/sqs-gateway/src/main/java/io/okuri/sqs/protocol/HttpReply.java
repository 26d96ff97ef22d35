package io.okuri.sqs.protocol;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Map;
import java.util.UUID;
import java.util.concurrent.ThreadLocalRandom;
import org.eclipse.jetty.http.HttpHeader;
import org.eclipse.jetty.io.Content;
import org.eclipse.jetty.server.Response;
import org.eclipse.jetty.util.Callback;

/** A whole HTTP response. */
public record HttpReply(
    int status, String requestId, Map<String, String> headers, ChunkedBuffer body) {
  static final String TYPE = "Content-Type";

  static String newRequestId() {
    ThreadLocalRandom random = ThreadLocalRandom.current();
    return new UUID(random.nextLong(), random.nextLong()).toString();
  }

  public static HttpReply text(int status, String text) {
    return text(status, "text/plain; charset=utf-8", text + "\n");
  }

  public static HttpReply text(int status, String type, String text) {
    byte[] bytes = text.getBytes(UTF_8);
    ChunkedBuffer body = new ChunkedBuffer();
    body.write(bytes, 0, bytes.length);
    return new HttpReply(status, newRequestId(), Map.of(TYPE, type), body);
  }

  public void write(Response response, Callback callback) {
    response.setStatus(status);
    headers.forEach(response.getHeaders()::put);
    response.getHeaders().put("x-amzn-RequestId", requestId);
    response.getHeaders().put("X-Content-Type-Options", "nosniff");
    // A proxy must not answer a second receive by GET with the first one's messages.
    response.getHeaders().put(HttpHeader.CACHE_CONTROL, "no-store");
    response.getHeaders().put(HttpHeader.CONTENT_LENGTH, body.length());
    Content.copy(body.toSource(), response, callback);
  }
}
