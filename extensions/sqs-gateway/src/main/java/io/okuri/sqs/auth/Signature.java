package io.okuri.sqs.auth;

import static java.util.Objects.requireNonNullElse;

import io.okuri.sqs.protocol.Form;
import io.okuri.sqs.protocol.Protocol;
import io.okuri.sqs.protocol.SqsError;
import io.okuri.sqs.protocol.SqsErrorException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.eclipse.jetty.http.HttpHeader;
import org.eclipse.jetty.server.Request;

/**
 * The Signature Version 4 that a request claims to have, from its headers or its presigned URL.
 *
 * @param headers the names of those that are signed
 * @param query the URL's parameters, other than the signature itself
 * @param life how long a presigned URL lasts
 */
record Signature(
    String keyId,
    String scope,
    String stamp,
    List<String> headers,
    Map<String, String> query,
    Optional<Duration> life,
    String hex) {
  static final String ALGORITHM = "AWS4-HMAC-SHA256";

  private static final String DATE = "X-Amz-Date";
  private static final Duration MAX_LIFE = Duration.ofDays(7);
  private static final Pattern SECONDS = Pattern.compile("[0-9]{1,6}");
  private static final Pattern AUTHORIZATION =
      Pattern.compile(
          ALGORITHM
              + " +Credential=(?<id>[^/]+)/(?<scope>\\d{8}/[^/]+/sqs/aws4_request), *"
              + "SignedHeaders=(?<headers>[^, ]+), *Signature=(?<signature>[0-9a-f]{64})");

  static Signature of(Request request) {
    Map<String, String> query = Form.inUrl(request);
    String authorization = request.getHeaders().get(HttpHeader.AUTHORIZATION);
    if (authorization != null) {
      return parse(
              authorization,
              requireNonNullElse(request.getHeaders().get(DATE), ""),
              query,
              Optional.empty())
          .covering(request, List.of("host", "x-amz-date"));
    }
    String hex = query.remove("X-Amz-Signature");
    if (hex == null) {
      throw SqsError.MISSING_SIGNATURE.because("The request has no Signature Version 4.");
    }
    String asHeader =
        "%s Credential=%s, SignedHeaders=%s, Signature=%s"
            .formatted(
                query.get("X-Amz-Algorithm"),
                query.get("X-Amz-Credential"),
                query.get("X-Amz-SignedHeaders"),
                hex);
    Optional<Duration> life = Optional.ofNullable(query.get("X-Amz-Expires")).map(Signature::life);
    return parse(asHeader, query.getOrDefault(DATE, ""), query, life)
        .covering(request, List.of("host"));
  }

  private static Signature parse(
      String authorization, String stamp, Map<String, String> query, Optional<Duration> life) {
    Matcher parts = AUTHORIZATION.matcher(authorization);
    if (!parts.matches()) {
      throw incomplete("The signature is not a Signature Version 4 for the service sqs.");
    }
    return new Signature(
        parts.group("id"),
        parts.group("scope"),
        stamp,
        List.of(parts.group("headers").split(";", -1)),
        query,
        life,
        parts.group("signature"));
  }

  /** With its target unsigned, a read of a queue could be replayed as the queue's deletion. */
  private Signature covering(Request request, List<String> always) {
    List<String> required = new ArrayList<>(always);
    if (request.getHeaders().contains(Protocol.TARGET_HEADER)) {
      required.add("x-amz-target");
    }
    if (!headers.containsAll(required) || new HashSet<>(headers).size() < headers.size()) {
      throw incomplete("The signature must cover each of " + required + ", and no header twice.");
    }
    return this;
  }

  private static Duration life(String seconds) {
    if (!SECONDS.matcher(seconds).matches() || Long.parseLong(seconds) > MAX_LIFE.toSeconds()) {
      throw incomplete("X-Amz-Expires must be a number of seconds, up to seven days.");
    }
    return Duration.ofSeconds(Long.parseLong(seconds));
  }

  private static SqsErrorException incomplete(String reason) {
    return SqsError.INCOMPLETE_SIGNATURE.because(reason);
  }
}
