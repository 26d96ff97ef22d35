package io.okuri.support;

import java.util.ArrayList;
import java.util.List;
import java.util.function.Supplier;

/**
 * A library that an application's build may swap for an older one, as Spring Boot's managed
 * versions do.
 *
 * @param name its Maven group and artifact
 * @param leastVersion the oldest that the packaging tests show to work
 * @param probe touches what the adapter or its SDK needs, and older versions lack
 */
public record RequiredLibrary(String name, String leastVersion, Supplier<?> probe) {
  /**
   * Says what is wrong now, where a {@link LinkageError} in some later request would not.
   *
   * @throws IllegalStateException if any of the libraries is missing or too old
   */
  public static void check(String scheme, RequiredLibrary... libraries) {
    List<String> needs = new ArrayList<>();
    LinkageError cause = null;
    for (RequiredLibrary library : libraries) {
      try {
        Object unused = library.probe.get();
      } catch (LinkageError e) {
        needs.add(library.name + " " + library.leastVersion + " or later");
        cause = e;
      }
    }
    if (cause != null) {
      throw new IllegalStateException(
          "%s: stores need %s, and the class path has an older version or none. Set the version in your build"
              .formatted(scheme, String.join(" and ", needs)),
          cause);
    }
  }
}
