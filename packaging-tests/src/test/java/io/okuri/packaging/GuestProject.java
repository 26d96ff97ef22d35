package io.okuri.packaging;

import static java.util.stream.Collectors.joining;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/**
 * An application's build, with one adapter. Artifacts are written {@code group:name:version}.
 *
 * @param managed its dependency management: single versions, and BOMs
 * @param own what it declares ahead of the adapter, and so has first on its class path
 */
record GuestProject(String adapter, List<String> managed, List<String> own) {
  private static final String CLASS_PATH = "class-path.txt";

  static GuestProject with(String adapter) {
    return new GuestProject(adapter, List.of(), List.of());
  }

  GuestProject underBoot(String version) {
    return managing("org.springframework.boot:spring-boot-dependencies:" + version);
  }

  GuestProject managing(String... artifacts) {
    return new GuestProject(
        adapter, Stream.concat(managed.stream(), Stream.of(artifacts)).toList(), own);
  }

  GuestProject beside(String artifact) {
    return new GuestProject(adapter, managed, List.of(artifact));
  }

  /** Has Maven work out each project's class path, all in one run. */
  static List<String> classPaths(List<GuestProject> projects, Release release, Path directory)
      throws IOException, InterruptedException {
    StringBuilder modules = new StringBuilder();
    for (int i = 0; i < projects.size(); i++) {
      write(directory.resolve("guest-" + i), "guest-" + i, projects.get(i).dependencies());
      modules.append("<module>guest-").append(i).append("</module>");
    }
    write(directory, "guests", "<modules>" + modules + "</modules>");
    release.maven(
        directory,
        "-T4",
        "-Dmdep.outputFile=" + CLASS_PATH,
        "org.apache.maven.plugins:maven-dependency-plugin:3.8.1:build-classpath");
    List<String> paths = new ArrayList<>();
    for (int i = 0; i < projects.size(); i++) {
      paths.add(Files.readString(directory.resolve("guest-" + i).resolve(CLASS_PATH)));
    }
    return paths;
  }

  @Override
  public String toString() {
    return Stream.concat(managed.stream(), own.stream())
        .map(artifact -> artifact.substring(artifact.indexOf(':') + 1))
        .collect(joining(", ", adapter + " with ", ""));
  }

  private String dependencies() {
    String okuri = "io.okuri:okuri-adapter-" + adapter + ":" + Release.VERSION;
    return "<dependencyManagement>%s</dependencyManagement>%s"
        .formatted(xml(managed.stream()), xml(Stream.concat(own.stream(), Stream.of(okuri))));
  }

  private static String xml(Stream<String> artifacts) {
    return artifacts
        .map(artifact -> artifact.split(":", 3))
        .map(
            parts ->
                "<dependency><groupId>%s</groupId><artifactId>%s</artifactId><version>%s</version>%s</dependency>"
                    .formatted(
                        parts[0],
                        parts[1],
                        parts[2],
                        parts[1].matches(".*(-dependencies|bom)")
                            ? "<type>pom</type><scope>import</scope>"
                            : ""))
        .collect(joining("\n", "<dependencies>", "</dependencies>"));
  }

  private static void write(Path directory, String name, String content) throws IOException {
    Files.writeString(
        Files.createDirectories(directory).resolve("pom.xml"),
        """
        <project>
          <modelVersion>4.0.0</modelVersion>
          <groupId>com.example</groupId>
          <artifactId>%s</artifactId>
          <version>1</version>
          <packaging>pom</packaging>
          %s
        </project>
        """
            .formatted(name, content));
  }
}
