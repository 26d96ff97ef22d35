package io.okuri.gcs;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import com.google.api.client.googleapis.json.GoogleJsonError;
import com.google.api.client.googleapis.json.GoogleJsonErrorContainer;
import com.google.api.client.http.HttpHeaders;
import com.google.api.client.http.HttpResponse;
import com.google.api.client.json.gson.GsonFactory;
import io.okuri.support.HttpError;
import java.io.IOException;
import java.io.InputStream;
import java.util.List;

/**
 * A reply whose status is not success. The SDK has a different form of this for a download, a batch
 * and everything else, and prints a stack trace when it cannot read one.
 */
final class ErrorReply extends IOException {
  private static final int MAX_BODY_BYTES = 16 << 10;

  private final int status;
  private final String reason;
  private final String text;
  private final transient HttpHeaders headers;

  private ErrorReply(int status, String reason, String text, HttpHeaders headers) {
    super((status + " " + reason).strip());
    this.status = status;
    this.reason = reason;
    this.text = text;
    this.headers = headers;
  }

  /** Reads a reply's body and releases its connection. */
  static ErrorReply read(HttpResponse reply) throws IOException {
    try (InputStream in = ReplyDecoder.content(reply)) {
      String body = new String(in.readNBytes(MAX_BODY_BYTES), UTF_8);
      return parse(reply.getStatusCode(), body, reply.getHeaders());
    }
  }

  /** The failure of one call in a batch. */
  static ErrorReply of(GoogleJsonError error, HttpHeaders headers) {
    return of(error.getCode(), error, headers);
  }

  int status() {
    return status;
  }

  /** Such as {@code conditionNotMet}. Empty from a download, or from a server on the way. */
  String reason() {
    return reason;
  }

  /** The server's words, for a person. */
  String text() {
    return text;
  }

  HttpError summary() {
    return new HttpError(status, reason, text);
  }

  HttpHeaders headers() {
    return headers;
  }

  private static ErrorReply parse(int status, String body, HttpHeaders headers) {
    GoogleJsonError error;
    try {
      error =
          GsonFactory.getDefaultInstance()
              .fromString(body, GoogleJsonErrorContainer.class)
              .getError();
    } catch (IOException | RuntimeException plainText) {
      error = null;
    }
    return error == null ? new ErrorReply(status, "", body, headers) : of(status, error, headers);
  }

  private static ErrorReply of(int status, GoogleJsonError error, HttpHeaders headers) {
    List<GoogleJsonError.ErrorInfo> details = requireNonNullElse(error.getErrors(), List.of());
    String reason = details.isEmpty() ? "" : requireNonNullElse(details.get(0).getReason(), "");
    return new ErrorReply(status, reason, requireNonNullElse(error.getMessage(), ""), headers);
  }
}
