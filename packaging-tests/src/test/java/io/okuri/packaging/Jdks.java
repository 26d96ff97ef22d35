package io.okuri.packaging;

import static org.junit.jupiter.api.Assumptions.abort;

import java.io.File;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;

/** Finds a JDK where {@code scripts/install-servers} looks for one, or has put one. */
final class Jdks {
  private Jdks() {}

  /** The home of a JDK. Without one the test is skipped aloud, or fails if {@code CI} is true. */
  static Path home(int feature) {
    return Stream.of(
            Stream.of(Path.of(System.getProperty("java.home"))),
            Stream.of(Release.CHECKOUT.resolve(".cache/jdk-" + feature + "/lib/jvm")),
            children("/usr/lib/jvm"),
            children("/Library/Java/JavaVirtualMachines").map(jdk -> jdk.resolve("Contents/Home")))
        .flatMap(homes -> homes)
        .filter(home -> isOf(feature, home.resolve("release")))
        .findFirst()
        .orElseGet(() -> missing(feature));
  }

  private static Stream<Path> children(String directory) {
    return Stream.ofNullable(new File(directory).listFiles()).flatMap(Stream::of).map(File::toPath);
  }

  private static boolean isOf(int feature, Path release) {
    try {
      return Files.exists(release)
          && Files.readAllLines(release).stream()
              .anyMatch(line -> line.matches("JAVA_VERSION=\"" + feature + "[.\"].*"));
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  private static Path missing(int feature) {
    String problem = "a packaging test needs JDK " + feature + "; run scripts/install-servers";
    if (Boolean.parseBoolean(System.getenv("CI"))) {
      throw new AssertionError(problem + ". With CI=true a skip is a failure");
    }
    System.err.println("*** SKIPPED: " + problem);
    return abort(problem);
  }
}
