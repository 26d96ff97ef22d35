package io.okuri.packaging;

import io.okuri.fixtures.server.Skips;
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
        .orElseThrow(
            () ->
                Skips.because("JDK " + feature + " is not installed. Run scripts/install-servers"));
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
}
