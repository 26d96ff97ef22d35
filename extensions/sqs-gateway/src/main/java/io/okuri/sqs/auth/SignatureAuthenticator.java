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
import java.util.HexFormat;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import org.eclipse.jetty.http.HttpHeader;
import org.eclipse.jetty.server.Request;

/** Admits the requests that one of the keys has signed, by AWS Signature Version 4. */
public final class SignatureAuthenticator implements Authenticator {

  private static final Duration MAX_SKEW = Duration.ofMinutes(15);
  private static final Pattern SPACES = Pattern.compile("\\s+");
  private static final DateTimeFormatter STAMP =
      DateTimeFormatter.ofPattern("uuuuMMdd'T'HHmmss'Z'", Locale.ROOT).withZone(ZoneOffset.UTC);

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
    Signature signature = Signature.of(request);
    String secret =
        keys.secretOf(signature.keyId())
            .orElseThrow(
                () -> SqsError.UNKNOWN_KEY.because("The gateway has no access key with that id."));
    requireFresh(signature);
    byte[] claimed = HexFormat.of().parseHex(signature.hex());
    return body -> {
      byte[] key = signingKey(secret, signature.scope());
      // Always of the body that came, whatever a header says that its hash is.
      String bodyHash = Digests.sha256(body);
      for (Destination destination : destinations(request)) {
        String canonical = canonical(request, destination, signature, bodyHash);
        String text =
            String.join(
                "\n",
                Signature.ALGORITHM,
                signature.stamp(),
                signature.scope(),
                Digests.sha256(canonical.getBytes(UTF_8)));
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

  private static void requireFresh(Signature signature) {
    String stamp = signature.stamp();
    Instant signedAt;
    try {
      signedAt = STAMP.parse(stamp, Instant::from);
    } catch (DateTimeParseException e) {
      throw SqsError.INCOMPLETE_SIGNATURE.because("X-Amz-Date must be like 20300131T235959Z.");
    }
    if (!signature.scope().startsWith(stamp.substring(0, "yyyyMMdd".length()))) {
      throw SqsError.WRONG_SIGNATURE.because("The credential's date is not that of X-Amz-Date.");
    }
    Instant now = Instant.now();
    Instant until = signedAt.plus(signature.life().orElse(MAX_SKEW));
    if (now.isBefore(signedAt.minus(MAX_SKEW)) || now.isAfter(until)) {
      throw SqsError.REQUEST_EXPIRED.because(
          "Signature expired: it is for %s to %s, and the time is %s."
              .formatted(stamp, STAMP.format(until), STAMP.format(now)));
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

  private static String canonical(
      Request request, Destination destination, Signature signature, String bodyHash) {
    StringBuilder headers = new StringBuilder();
    for (String name : signature.headers()) {
      String value =
          name.equals("host")
              ? destination.host()
              : request.getHeaders().getValuesList(name).stream()
                  .map(each -> SPACES.matcher(each.strip()).replaceAll(" "))
                  .collect(joining(","));
      headers.append(name).append(':').append(value).append('\n');
    }
    Map<String, String> sorted = new TreeMap<>();
    signature.query().forEach((name, value) -> sorted.put(encoded(name), encoded(value)));
    return String.join(
        "\n",
        request.getMethod(),
        encoded(destination.path()).replace("%2F", "/"),
        sorted.entrySet().stream().map(e -> e.getKey() + "=" + e.getValue()).collect(joining("&")),
        headers,
        String.join(";", signature.headers()),
        bodyHash);
  }

  /** As RFC 3986 has it, where {@link URLEncoder} follows HTML's forms. */
  private static String encoded(String text) {
    return URLEncoder.encode(text, UTF_8)
        .replace("+", "%20")
        .replace("%7E", "~")
        .replace("*", "%2A");
  }

  private static byte[] signingKey(String secret, String scope) {
    byte[] key = ("AWS4" + secret).getBytes(UTF_8);
    for (String part : scope.split("/", -1)) {
      key = Digests.hmacSha256(key, part);
    }
    return key;
  }
}
