package io.okuri.sqs.protocol;

import static java.util.Objects.requireNonNullElse;

import java.util.Map;
import org.eclipse.jetty.http.HttpHeader;
import org.eclipse.jetty.http.HttpStatus;
import org.eclipse.jetty.server.Request;

/** SQS's two encodings of the same actions and errors. */
public enum Protocol {
  /** The action is in a header, and both bodies are JSON. */
  JSON("application/x-amz-json-1.0"),
  /** The request is a form or a URL's query, and the reply is XML. */
  QUERY("text/xml");

  public static final String TARGET_HEADER = "X-Amz-Target";

  private final String contentType;

  Protocol(String contentType) {
    this.contentType = contentType;
  }

  /** The one in which to refuse a request that may not be an SQS request at all. */
  public static Protocol likeliestFor(Request request) {
    String type = requireNonNullElse(request.getHeaders().get(HttpHeader.CONTENT_TYPE), "");
    boolean hasParameters = type.contains("form") || request.getHttpURI().getQuery() != null;
    return hasParameters && !request.getHeaders().contains(TARGET_HEADER) ? QUERY : JSON;
  }

  public HttpReply reply(String action, Map<String, Object> result) {
    String id = HttpReply.newRequestId();
    return new HttpReply(
        HttpStatus.OK_200,
        id,
        Map.of(HttpReply.TYPE, contentType),
        this == JSON ? json(result) : XmlReply.of(action, result, id));
  }

  public HttpReply reply(SqsErrorException refusal) {
    String id = HttpReply.newRequestId();
    SqsError error = refusal.error();
    return new HttpReply(
        error.status(),
        id,
        Map.of(
            HttpReply.TYPE, contentType, "x-amzn-query-error", error.code() + ";" + error.fault()),
        this == JSON
            ? json(
                Map.of("__type", "com.amazonaws.sqs#" + error.shape(), "message", refusal.reason()))
            : XmlReply.of(refusal, id));
  }

  /** Whether a reply can hold this text. Only a Java sender can store any that XML cannot. */
  public boolean carries(String text) {
    return this == JSON || SqsText.isAllowed(text);
  }

  /** What a message of this size is charged in a reply. XML may take five bytes for one. */
  public long charge(long bytes) {
    return this == JSON ? bytes : 2 * bytes;
  }

  private static ChunkedBuffer json(Map<String, ?> object) {
    ChunkedBuffer body = new ChunkedBuffer();
    Json.write(object, body);
    return body;
  }
}
