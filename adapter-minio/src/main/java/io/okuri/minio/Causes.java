package io.okuri.minio;

import static java.util.Objects.requireNonNullElse;

import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;

/** Looks down an exception's chain of causes. */
final class Causes {
  private static final int MAX_QUOTED_CHARS = 300;
  private static final int MAX_CAUSES = 16;

  private Causes() {}

  static boolean causedBy(Throwable e, List<Class<? extends Exception>> types) {
    return types.stream().anyMatch(type -> cause(e, type).isPresent());
  }

  static <T extends Throwable> Optional<T> cause(Throwable e, Class<T> type) {
    return chain(e).filter(type::isInstance).map(type::cast).findFirst();
  }

  /** What the innermost cause says. */
  static String detail(Throwable e) {
    Throwable origin = chain(e).reduce(e, (outer, inner) -> inner);
    return oneLine(requireNonNullElse(origin.getMessage(), origin.toString()));
  }

  /** Makes someone else's text fit into a one-line message. */
  static String oneLine(String text) {
    String line = text.replaceAll("[\\s\\p{Cc}]+", " ").strip();
    return line.length() <= MAX_QUOTED_CHARS ? line : line.substring(0, MAX_QUOTED_CHARS) + "...";
  }

  private static Stream<Throwable> chain(Throwable e) {
    return Stream.iterate(e, Objects::nonNull, Throwable::getCause).limit(MAX_CAUSES);
  }
}
