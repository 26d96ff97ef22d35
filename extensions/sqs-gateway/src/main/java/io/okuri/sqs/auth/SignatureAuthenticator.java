package io.okuri.sqs.auth;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNullElse;
import static java.util.stream.Collectors.joining;

import io.okuri.sqs.protocol.SqsError;
import io.okuri.sqs.util.Digests;
import java.net.URI;
import java.net.URLEncoder;
import java.security.MessageDigest;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneOffset;
import java.time.format.DateTimeFormatter;
import java.time.format.DateTimeParseException;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.eclipse.jetty.http.HttpFields;
import org.eclipse.jetty.http.HttpHeader;
import org.eclipse.jetty.server.Request;

/** Admits the requests that one of the keys has signed, by AWS Signature Version 4. */
public final class SignatureAuthenticator implements Authenticator {
  private static final String ALGORITHM = "AWS4-HMAC-SHA256";
  private static final Duration MAX_SKEW = Duration.ofMinutes(15);
  private static final Pattern SPACES = Pattern.compile("\\s+");
  private static final DateTimeFormatter STAMP =
      DateTimeFormatter.ofPattern("uuuuMMdd'T'HHmmss'Z'", Locale.ROOT).withZone(ZoneOffset.UTC);
  private static final Pattern AUTHORIZATION =
      Pattern.compile(
          ALGORITHM
              + " +Credential=(?<id>[^/]+)/(?<scope>\\d{8}/[^/]+/sqs/aws4_request), *"
              + "SignedHeaders=(?<headers>[^, ]+), *Signature=(?<signature>[0-9a-f]{64})");

  /** With no target among them, a signed read of a queue could be replayed as its deletion. */
  private static final List<String> REQUIRED = List.of("host", "x-amz-date", "x-amz-target");

  /** Where a client believed that it was sending. */
  private record Destination(String host, String path) {}

  private final AccessKeys keys;
  private final Optional<URI> publicUrl;

  public SignatureAuthenticator(AccessKeys keys, Optional<URI> publicUrl) {
    this.keys = keys;
    this.publicUrl = publicUrl;
  }

  @Override
  public Consumer<byte[]> admit(Request request) {
    HttpFields headers = request.getHeaders();
    String authorization = headers.get(HttpHeader.AUTHORIZATION);
    if (authorization == null) {
      throw SqsError.MISSING_SIGNATURE.because("The request is not signed.");
    }
    Matcher parts = AUTHORIZATION.matcher(authorization);
    if (!parts.matches()) {
      throw SqsError.INCOMPLETE_SIGNATURE.because(
          "The Authorization header is not a Signature Version 4 for the service sqs.");
    }
    List<String> signed = List.of(parts.group("headers").split(";", -1));
    if (!signed.containsAll(REQUIRED) || new HashSet<>(signed).size() < signed.size()) {
      throw SqsError.INCOMPLETE_SIGNATURE.because(
          "The signature must cover each of " + REQUIRED + ", and no header twice.");
    }
    String secret =
        keys.secretOf(parts.group("id"))
            .orElseThrow(
                () -> SqsError.UNKNOWN_KEY.because("The gateway has no access key with that id."));
    String scope = parts.group("scope");
    String stamp = requireNonNullElse(headers.get("X-Amz-Date"), "");
    requireFresh(stamp, scope);
    byte[] claimed = HexFormat.of().parseHex(parts.group("signature"));

    return body -> {
      byte[] key = signingKey(secret, scope);
      // Always of the body that came, whatever a header says that its hash is.
      String bodyHash = Digests.sha256(body);
      for (Destination destination : destinations(request)) {
        String canonical = canonical(request, destination, signed, bodyHash);
        String text =
            String.join("\n", ALGORITHM, stamp, scope, Digests.sha256(canonical.getBytes(UTF_8)));
        if (MessageDigest.isEqual(claimed, Digests.hmacSha256(key, text))) {
          return;
        }
      }
      throw SqsError.WRONG_SIGNATURE.because(
          "The signature does not match. Check the secret key, and that no proxy alters the request.");
    };
  }

  @Override
  public void admitProbe(Request request) {}

  private static void requireFresh(String stamp, String scope) {
    Instant signedAt;
    try {
      signedAt = STAMP.parse(stamp, Instant::from);
    } catch (DateTimeParseException e) {
      throw SqsError.INCOMPLETE_SIGNATURE.because("X-Amz-Date must be like 20300131T235959Z.");
    }
    if (!scope.startsWith(stamp.substring(0, "yyyyMMdd".length()))) {
      throw SqsError.WRONG_SIGNATURE.because("The credential's date is not that of X-Amz-Date.");
    }
    Instant now = Instant.now();
    if (Duration.between(signedAt, now).abs().compareTo(MAX_SKEW) > 0) {
      throw SqsError.REQUEST_EXPIRED.because(
          "Signature expired: "
              + stamp
              + " is more than 15 minutes from "
              + STAMP.format(now)
              + ".");
    }
  }

  /** A proxy may have replaced the public URL's host, and taken off its path. */
  private List<Destination> destinations(Request request) {
    String host = requireNonNullElse(request.getHeaders().get(HttpHeader.HOST), "");
    String path = request.getHttpURI().getPath();
    List<Destination> destinations = new ArrayList<>(List.of(new Destination(host, path)));
    publicUrl.ifPresent(
        url -> {
          destinations.add(new Destination(url.getRawAuthority(), path));
          destinations.add(new Destination(url.getRawAuthority(), url.getRawPath() + path));
          if (path.equals("/")) {
            destinations.add(new Destination(url.getRawAuthority(), url.getRawPath()));
          }
        });
    return destinations;
  }

  /** The empty line is the query, since the router lets no request through that has one. */
  private static String canonical(
      Request request, Destination destination, List<String> signed, String bodyHash) {
    StringBuilder headers = new StringBuilder();
    for (String name : signed) {
      String value =
          name.equals("host")
              ? destination.host()
              : request.getHeaders().getValuesList(name).stream()
                  .map(each -> SPACES.matcher(each.strip()).replaceAll(" "))
                  .collect(joining(","));
      headers.append(name).append(':').append(value).append('\n');
    }
    String path =
        URLEncoder.encode(destination.path(), UTF_8)
            .replace("%2F", "/")
            .replace("%7E", "~")
            .replace("*", "%2A");
    return String.join(
        "\n", request.getMethod(), path, "", headers, String.join(";", signed), bodyHash);
  }

  private static byte[] signingKey(String secret, String scope) {
    byte[] key = ("AWS4" + secret).getBytes(UTF_8);
    for (String part : scope.split("/", -1)) {
      key = Digests.hmacSha256(key, part);
    }
    return key;
  }
}
