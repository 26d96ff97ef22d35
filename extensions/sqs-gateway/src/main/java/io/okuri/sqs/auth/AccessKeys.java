package io.okuri.sqs.auth;

import io.okuri.sqs.SqsGateway;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** The keys with which clients sign their requests. Each may do everything. Immutable. */
public final class AccessKeys {
  private static final Pattern PAIR = Pattern.compile("([A-Za-z0-9_.@-]{1,128}):([!-~]{16,256})");

  private final Map<String, String> secrets;

  private AccessKeys(Map<String, String> secrets) {
    this.secrets = Map.copyOf(secrets);
  }

  /** Reads what {@link SqsGateway.Builder#keys} is given. */
  public static AccessKeys parse(String text) {
    List<String> pairs =
        text.lines()
            .filter(line -> !line.stripLeading().startsWith("#"))
            .flatMap(Pattern.compile("[,\\s]+")::splitAsStream)
            .filter(pair -> !pair.isEmpty())
            .toList();
    Map<String, String> secrets = new HashMap<>();
    for (String pair : pairs) {
      String which = "access key " + (secrets.size() + 1);
      Matcher matcher = PAIR.matcher(pair);
      if (!matcher.matches()) {
        throw new IllegalArgumentException(
            which + " is not ID:SECRET with a secret of 16 to 256 ASCII characters");
      }
      if (secrets.put(matcher.group(1), matcher.group(2)) != null) {
        throw new IllegalArgumentException(which + " repeats an id");
      }
    }
    if (secrets.isEmpty()) {
      throw new IllegalArgumentException("no access key was given: write ID:SECRET");
    }
    return new AccessKeys(secrets);
  }

  Optional<String> secretOf(String id) {
    return Optional.ofNullable(secrets.get(id));
  }

  /** Gives only their number. */
  @Override
  public String toString() {
    return "AccessKeys[" + secrets.size() + "]";
  }
}
