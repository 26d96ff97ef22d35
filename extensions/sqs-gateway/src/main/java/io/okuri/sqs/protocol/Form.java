package io.okuri.sqs.protocol;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.Map;
import org.eclipse.jetty.server.Request;
import org.eclipse.jetty.util.UrlEncoded;

/** Decodes the parameters in a URL's query or in a form's body. */
public final class Form {
  private static final int NO_LIMIT = -1;

  private Form() {}

  public static Map<String, String> inUrl(Request request) {
    return decode(
        requireNonNullElse(request.getHttpURI().getQuery(), "").getBytes(UTF_8), Map.of());
  }

  /** Adds to {@code others}. Jetty's messages quote the input, so none is passed on. */
  public static Map<String, String> decode(byte[] form, Map<String, String> others) {
    Map<String, String> parameters = new LinkedHashMap<>(others);
    try {
      UrlEncoded.decodeUtf8To(
          new ByteArrayInputStream(form),
          (name, value) -> add(name, value, parameters),
          NO_LIMIT,
          NO_LIMIT);
    } catch (IOException | IllegalArgumentException e) {
      throw SqsError.MALFORMED.because("The parameters are not URL-encoded UTF-8.");
    }
    return parameters;
  }

  private static void add(String name, String value, Map<String, String> parameters) {
    if (name.length() > SqsLimits.NAME_LENGTH || parameters.size() >= SqsLimits.VALUES) {
      throw SqsError.MALFORMED.because("The request has too many parameters, or too long a name.");
    }
    if (parameters.put(name, value) != null) {
      throw SqsError.MALFORMED.because("The request repeats a parameter.");
    }
  }
}
