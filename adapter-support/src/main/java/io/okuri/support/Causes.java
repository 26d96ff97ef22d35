package io.okuri.support;

import static java.util.Objects.requireNonNullElse;

import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Looks down an exception's chain of causes. */
public final class Causes {
  private static final int MAX_QUOTED_CHARS = 300;
  private static final int MAX_CAUSES = 16;

  private Causes() {}

  /** Whether the exception, or any of its causes, is of one of the types. */
  public static boolean causedBy(Throwable e, List<Class<? extends Exception>> types) {
    return types.stream().anyMatch(type -> causedBy(e, type));
  }

  /** Whether the exception, or any of its causes, is of the type. */
  public static boolean causedBy(Throwable e, Class<? extends Exception> type) {
    return cause(e, type).isPresent();
  }

  /** The outermost exception of a type. */
  public static <T extends Throwable> Optional<T> cause(Throwable e, Class<T> type) {
    return chain(e).filter(type::isInstance).map(type::cast).findFirst();
  }

  /** The innermost cause, or the exception itself if it has none. */
  public static Throwable origin(Throwable e) {
    return chain(e).reduce(e, (outer, inner) -> inner);
  }

  /** What the innermost cause says. */
  public static String detail(Throwable e) {
    Throwable origin = origin(e);
    return oneLine(requireNonNullElse(origin.getMessage(), origin.toString()));
  }

  /** The first group of a pattern, from the outermost message that has it. */
  public static Optional<String> find(Throwable e, Pattern pattern) {
    return chain(e)
        .flatMap(cause -> pattern.matcher(String.valueOf(cause.getMessage())).results())
        .map(match -> match.group(1))
        .findFirst();
  }

  /** Makes someone else's text fit into a one-line message. */
  public static String oneLine(String text) {
    String line = text.replaceAll("[\\s\\p{Cc}]+", " ").strip();
    return line.length() <= MAX_QUOTED_CHARS ? line : line.substring(0, MAX_QUOTED_CHARS) + "...";
  }

  /** The exception and then its causes. It ends even if they form a circle. */
  public static Stream<Throwable> chain(Throwable e) {
    return Stream.iterate(e, Objects::nonNull, Throwable::getCause).limit(MAX_CAUSES);
  }
}
