package io.okuri.sqs.protocol;

import io.okuri.QueueName;
import java.net.URI;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.eclipse.jetty.http.HttpFields;
import org.eclipse.jetty.http.HttpHeader;
import org.eclipse.jetty.server.Request;

/**
 * Queue URLs and ARNs, as one client should see them. Only the name in one matters, so a URL from
 * any gateway, or from SQS itself, fits every other.
 *
 * @param base the gateway's URL, with no slash at its end
 */
public record QueueAddresses(String base, String region) {
  public static final String ACCOUNT = "000000000000";

  private static final Pattern AUTHORITY = Pattern.compile("[A-Za-z0-9._:\\[\\]-]{1,261}");
  private static final Pattern SIGNED_REGION = Pattern.compile("/\\d{8}/([a-z0-9-]{1,32})/sqs/");
  private static final Pattern QUEUE_PATH = Pattern.compile(".*/[^/]+/[^/]+/?");
  private static final Pattern ARN = Pattern.compile("arn:[^:]*:sqs:[^:]*:[^:]*:([^:]+)");

  /** Forwarded headers are believed, since they shape only the reply to whoever sent them. */
  public static QueueAddresses of(Request request, Optional<URI> publicUrl) {
    HttpFields headers = request.getHeaders();
    String credential = headers.get(HttpHeader.AUTHORIZATION);
    Matcher signed =
        SIGNED_REGION.matcher(
            credential != null
                ? credential
                : Form.inUrl(request).getOrDefault("X-Amz-Credential", ""));
    String region = signed.find() ? signed.group(1) : "us-east-1";
    if (publicUrl.isPresent()) {
      return new QueueAddresses(publicUrl.get().toString(), region);
    }
    boolean secure =
        first(headers, HttpHeader.X_FORWARDED_PROTO)
            .map("https"::equalsIgnoreCase)
            .orElseGet(request::isSecure);
    String authority =
        first(headers, HttpHeader.X_FORWARDED_HOST)
            .filter(AUTHORITY.asMatchPredicate())
            .orElseGet(request.getHttpURI()::getAuthority);
    return new QueueAddresses((secure ? "https://" : "http://") + authority, region);
  }

  public String url(QueueName queue) {
    return base + "/" + ACCOUNT + "/" + queue;
  }

  public String arn(QueueName queue) {
    return "arn:aws:sqs:" + region + ":" + ACCOUNT + ":" + queue;
  }

  /** Whether a request's path is a queue's, and not the gateway's own. */
  public static boolean isQueuePath(String path, Optional<URI> publicUrl) {
    return QUEUE_PATH.matcher(path).matches()
        && publicUrl.filter(url -> (url.getRawPath() + "/").startsWith(path)).isEmpty();
  }

  static QueueName inUrl(String url) {
    String path = url.endsWith("/") ? url.substring(0, url.length() - 1) : url;
    return name(path.substring(path.lastIndexOf('/') + 1))
        .orElseThrow(
            () ->
                SqsError.INVALID_ADDRESS.because(
                    "The address " + SqsText.quoted(url) + " is not a queue's."));
  }

  public static Optional<QueueName> inArn(String arn) {
    Matcher matcher = ARN.matcher(arn);
    return matcher.matches() ? name(matcher.group(1)) : Optional.empty();
  }

  public static Optional<QueueName> name(String text) {
    try {
      return Optional.of(new QueueName(text));
    } catch (IllegalArgumentException e) {
      return Optional.empty();
    }
  }

  /** Each proxy appends to the list, so the first is what the client used. */
  private static Optional<String> first(HttpFields headers, HttpHeader name) {
    return Optional.ofNullable(headers.get(name)).map(list -> list.split(",", 2)[0].strip());
  }
}
