package io.okuri.minio;

import static java.util.Objects.requireNonNullElse;

import io.minio.Xml;
import io.minio.errors.XmlParserException;
import io.minio.messages.ErrorResponse;
import io.okuri.support.Causes;
import io.okuri.support.HttpError;
import java.io.IOException;
import okhttp3.Headers;
import okhttp3.Response;

/** A reply that is not a success. It holds nothing of the request, which carries credentials. */
final class ErrorReplyException extends RuntimeException {
  private static final long MAX_BODY_BYTES = 64 * 1024;

  private final transient HttpError reply;
  private final transient Headers headers;

  private ErrorReplyException(Response reply, String code, String explanation) {
    super(Causes.oneLine(reply.code() + " " + code));
    this.reply = new HttpError(reply.code(), code, explanation);
    this.headers = reply.headers();
  }

  /** Reads a reply and closes it. */
  static ErrorReplyException consume(Response reply) throws IOException {
    try (reply) {
      String body = reply.peekBody(MAX_BODY_BYTES).string();
      if (body.isBlank()) {
        return new ErrorReplyException(reply, "", "");
      }
      ErrorResponse error = Xml.unmarshal(ErrorResponse.class, body);
      return new ErrorReplyException(
          reply, requireNonNullElse(error.code(), ""), requireNonNullElse(error.message(), ""));
    } catch (XmlParserException notFromMinio) {
      return new ErrorReplyException(reply, "", "");
    }
  }

  HttpError reply() {
    return reply;
  }

  Headers headers() {
    return headers;
  }
}
