package io.okuri.spring.queue;

import io.okuri.SettingsConflictException;
import java.time.DateTimeException;
import java.util.function.BiFunction;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A property or an annotated method is wrong. The message names it. */
public final class ConfigurationException extends RuntimeException {
  public ConfigurationException(String message) {
    super(message);
  }

  private ConfigurationException(String message, RuntimeException cause) {
    super(message, cause);
  }

  /** Runs a step that may refuse a setting, and blames {@code source} if it does. */
  public static <T> T blaming(String source, Supplier<T> step) {
    try {
      return step.get();
    } catch (IllegalArgumentException
        | IllegalStateException
        | DateTimeException
        | SettingsConflictException e) {
      throw new ConfigurationException(source + ": " + e.getMessage(), e);
    }
  }

  /** Applies a property to some options, if it is set. */
  public static <O, V> O apply(
      O options, String property, @Nullable V value, BiFunction<O, V, O> setter) {
    return value == null ? options : blaming(property, () -> setter.apply(options, value));
  }
}
