package io.okuri.engine.worker;

import io.okuri.PermanentFailureException;
import java.util.ArrayList;
import java.util.List;

/**
 * What a handler threw, with its description. An exception's methods are the application's code, so
 * {@link #of} calls them away from the loop, and the loop calls none.
 *
 * @param description what a dead letter says of it, causes included
 */
public record HandlerFailure(Throwable thrown, String description) {
  private static final int MAX_LENGTH = 500;
  private static final int MAX_CHAIN = 8;
  private static final String CAUSED_BY = "; caused by ";

  public static HandlerFailure of(Throwable thrown) {
    List<String> parts = new ArrayList<>();
    for (Throwable link : withCauses(thrown)) {
      String text = textOf(link);
      // A wrapper with no text of its own has repeated its cause's.
      if (parts.isEmpty() || !parts.get(parts.size() - 1).endsWith(text)) {
        parts.add(text);
      }
    }
    // Each has a share of what is left, so that a long text does not crowd out the root cause.
    StringBuilder description = new StringBuilder();
    for (int i = 0; i < parts.size(); i++) {
      String part = (i == 0 ? "" : CAUSED_BY) + parts.get(i);
      int share = (MAX_LENGTH - description.length()) / (parts.size() - i);
      description.append(part, 0, Math.min(part.length(), share));
    }
    return new HandlerFailure(thrown, description.toString());
  }

  /** A failure and its first few causes, which may form a cycle or fail to be named. */
  public static List<Throwable> withCauses(Throwable thrown) {
    List<Throwable> chain = new ArrayList<>();
    try {
      for (Throwable link = thrown;
          link != null && chain.size() < MAX_CHAIN;
          link = link.getCause()) {
        chain.add(link);
      }
    } catch (Throwable brokenCause) {
      // The chain ends here.
    }
    return chain;
  }

  private static String textOf(Throwable link) {
    try {
      return String.valueOf(
          link instanceof PermanentFailureException ? link.getMessage() : link.toString());
    } catch (Throwable brokenMessage) {
      return link.getClass().getName();
    }
  }
}
