package io.okuri.packaging;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * What {@code scripts/release} makes of this checkout, and a Maven that can depend on it.
 *
 * @param group the published directory of the group {@code io.okuri}
 * @param localRepository has this release, and otherwise leads to the user's own repository
 */
record Release(Path group, Path localRepository) implements AutoCloseable {
  static final Path CHECKOUT = Path.of("..").toAbsolutePath().normalize();
  static final String VERSION = "0.0.1-test";

  private static final Map<String, String> BRIEF_JVM =
      Map.of("MAVEN_OPTS", "-XX:TieredStopAtLevel=1 -XX:+UseSerialGC");

  static Release buildIn(Path directory) throws IOException, InterruptedException {
    Path shared = Path.of(System.getProperty("okuri.localRepository"));
    Path local = directory.resolve("local");
    linkAllBut("io", shared, local);
    linkAllBut("okuri", shared.resolve("io"), local.resolve("io"));

    Path published = directory.resolve("published");
    CheckedProcess.in(directory)
        .with(BRIEF_JVM)
        .run(
            CHECKOUT.resolve("scripts/release"),
            VERSION,
            published,
            "-q",
            "-T2",
            "-Dmaven.repo.local=" + local);
    Path group = published.resolve("io/okuri");
    copy(group, local.resolve("io/okuri"));
    return new Release(group, local);
  }

  /** Copies a project to a directory, and packages it there. */
  void build(Path project, Path directory) throws IOException, InterruptedException {
    copy(project, directory);
    maven(directory, "-Dokuri.version=" + VERSION, "package");
  }

  void maven(Path directory, String... arguments) throws IOException, InterruptedException {
    Stream<String> maven = Stream.of("mvn", "-B", "-q", "-Dmaven.repo.local=" + localRepository);
    CheckedProcess.in(directory)
        .with(BRIEF_JVM)
        .run(Stream.concat(maven, Stream.of(arguments)).toArray());
  }

  /**
   * Deletes the directory that it was built in. The links to the user's repository are not
   * followed.
   */
  @Override
  public void close() throws IOException {
    try (Stream<Path> entries = Files.walk(localRepository.getParent())) {
      for (Path entry : entries.sorted(Comparator.reverseOrder()).toList()) {
        Files.delete(entry);
      }
    }
  }

  List<String> artifacts() {
    return List.of(group.toFile().list());
  }

  List<String> artifactsWithJars() {
    return artifacts().stream().filter(artifact -> Files.exists(file(artifact, ".jar"))).toList();
  }

  Path file(String artifact, String suffix) {
    return group.resolve(artifact).resolve(VERSION).resolve(artifact + "-" + VERSION + suffix);
  }

  /** Nothing of a test's release may reach the user's repository, and nothing be fetched twice. */
  private static void linkAllBut(String name, Path from, Path to) throws IOException {
    Files.createDirectories(to);
    try (Stream<Path> entries = Files.list(from)) {
      for (Path entry : entries.filter(entry -> !entry.endsWith(name)).toList()) {
        Files.createSymbolicLink(to.resolve(entry.getFileName()), entry);
      }
    }
  }

  static void copy(Path from, Path to) throws IOException {
    try (Stream<Path> tree = Files.walk(from)) {
      for (Path file : tree.filter(Files::isRegularFile).toList()) {
        Path copy = to.resolve(from.relativize(file));
        Files.createDirectories(copy.getParent());
        Files.copy(file, copy);
      }
    }
  }
}
