package io.okuri.packaging;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** A running process of the Spring Boot example. */
record DocumentsReplica(Process process, Path log, URI address) implements AutoCloseable {
  private static final Duration PATIENCE = Duration.ofMinutes(3);
  private static final Pattern READY =
      Pattern.compile("(?s)started on port (\\d+).*Started DocumentsApplication");
  private static final HttpClient HTTP =
      HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build();

  /** Builds a copy of the example against a release, and gives its jar. */
  static Path build(Release release, int boot, Path directory) throws Exception {
    Path example = Release.CHECKOUT.resolve("examples/documents");
    Release.copy(example.resolve("src/main"), directory.resolve("src/main"));
    Files.writeString(
        directory.resolve("pom.xml"),
        Files.readString(example.resolve("pom.xml"))
            .replaceFirst("<version>.*-SNAPSHOT<", "<version>" + Release.VERSION + "<"));
    release.maven(
        directory, boot == 3 ? "-Pboot3" : "-P!boot3", "-Dmaven.test.skip=true", "package");
    return directory.resolve("target/documents.jar");
  }

  static DocumentsReplica start(
      int jdk, Path jar, Path directory, Map<String, String> environment, String... properties)
      throws Exception {
    List<String> command = new ArrayList<>();
    Collections.addAll(
        command,
        Jdks.home(jdk).resolve("bin/java").toString(),
        "-XX:TieredStopAtLevel=1",
        "-XX:+UseSerialGC",
        "-jar",
        jar.toString(),
        "--server.port=0");
    Collections.addAll(command, properties);
    Path log = Files.createTempFile(directory, "replica", ".log");
    ProcessBuilder builder =
        new ProcessBuilder(command)
            .directory(directory.toFile())
            .redirectErrorStream(true)
            .redirectOutput(log.toFile());
    builder.environment().putAll(environment);
    Process process = builder.start();
    try {
      await(() -> !process.isAlive() || READY.matcher(Files.readString(log)).find());
      Matcher ready = READY.matcher(Files.readString(log));
      assertThat(ready.find()).as(Files.readString(log)).isTrue();
      return new DocumentsReplica(process, log, URI.create("http://127.0.0.1:" + ready.group(1)));
    } catch (Exception | AssertionError e) {
      process.destroyForcibly();
      throw e;
    }
  }

  static void await(Callable<Boolean> condition) throws Exception {
    long began = System.nanoTime();
    while (!condition.call()) {
      assertThat(Duration.ofNanos(System.nanoTime() - began)).as("the wait").isLessThan(PATIENCE);
      Thread.sleep(100);
    }
  }

  /** Submits a document whose pages have two words each, and gives its location. */
  String submit(String tenant, int pages) throws IOException, InterruptedException {
    String body =
        "{\"title\":\"t\",\"pages\":["
            + String.join(",", Collections.nCopies(pages, "\"a b\""))
            + "]}";
    HttpResponse<String> response = call("POST", "/documents?tenant=" + tenant, body);
    assertThat(response.statusCode()).as(response.body()).isEqualTo(202);
    return response.headers().firstValue("Location").orElseThrow();
  }

  String get(String path) throws IOException, InterruptedException {
    return call("GET", path, "").body();
  }

  HttpResponse<String> call(String method, String path, String body)
      throws IOException, InterruptedException {
    return HTTP.send(
        HttpRequest.newBuilder(address.resolve(path))
            .method(method, HttpRequest.BodyPublishers.ofString(body))
            .header("Content-Type", "application/json")
            .timeout(PATIENCE)
            .build(),
        HttpResponse.BodyHandlers.ofString());
  }

  String output() throws IOException {
    return Files.readString(log);
  }

  /** With SIGTERM, as a platform would. */
  void stop() throws InterruptedException {
    process.destroy();
    assertThat(process.waitFor(PATIENCE.toSeconds(), TimeUnit.SECONDS)).isTrue();
  }

  @Override
  public void close() {
    process.destroyForcibly().onExit().join();
  }
}
