package io.okuri.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.io.PrintWriter;
import java.io.StringWriter;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.spi.ToolProvider;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** An adapter that the tool has never seen, compiled here and dropped into a directory. */
final class ThirdPartyAdapterIT extends ProcessTestBase {
  private static final String PROVIDER =
      """
      package com.acme;

      import io.okuri.spi.*;

      public class AcmeProvider implements StoreProvider {
        public String scheme() { return "acme"; }

        public java.util.Set<String> options() { return java.util.Set.of(); }

        public ConditionalObjectStore open(StoreUrl url) {
          return Stores.open(picocli.CommandLine.acmeUrl(url.bucket()));
        }
      }
      """;

  /** Another "version" of a library that the tool has too, with a method that the tool's lacks. */
  private static final String LIBRARY =
      """
      package picocli;

      public class CommandLine {
        public static String acmeUrl(String bucket) { return "mem:" + bucket; }
      }
      """;

  private Path jars;

  @BeforeEach
  void buildTheJars() throws IOException {
    jars = Files.createDirectory(directory.resolve("jars"));
    Path api;
    try (Stream<Path> lib = Files.list(Processes.TARGET.resolve("lib"))) {
      api =
          lib.filter(jar -> jar.getFileName().toString().startsWith("okuri-api"))
              .findAny()
              .orElseThrow();
    }
    Files.copy(api, jars.resolve("okuri-api.jar")); // As a build's copy of all dependencies would.
    Path library = Files.writeString(directory.resolve("CommandLine.java"), LIBRARY);
    Path provider = Files.writeString(directory.resolve("AcmeProvider.java"), PROVIDER);
    Path classes = directory.resolve("classes");
    run("javac", "-cp", api, "-d", classes, library, provider);
    Path services = Files.createDirectories(classes.resolve("META-INF/services"));
    Files.writeString(services.resolve("io.okuri.spi.StoreProvider"), "com.acme.AcmeProvider");
    run("jar", "cf", jars.resolve("acme.jar"), "-C", classes, "com", "-C", classes, "META-INF");
    run("jar", "cf", jars.resolve("library.jar"), "-C", classes, "picocli");
    processes.env().put("OKURI_STORE", "acme://jobs");
  }

  @Test
  void itIsCertifiedAndServesQueuesWithItsOwnLibraries() throws Exception {
    processes.okuri("list").failed(2, "no adapter for the scheme 'acme'");

    assertThat(processes.okuri("--adapters", "jars", "certify").ok().out()).contains("Certified");

    processes.env().put("OKURI_ADAPTERS", jars.toString());
    assertThat(processes.okuri("create", "jobs").ok().out()).contains("jobs");
  }

  @Test
  void aLibraryThatWasLeftOutIsNamed() throws Exception {
    Files.delete(jars.resolve("library.jar"));

    processes.okuri("doctor", "--adapters", "jars").failed(1, "acmeUrl", "Put every jar");
  }

  private static void run(String tool, Object... arguments) {
    StringWriter output = new StringWriter();
    PrintWriter writer = new PrintWriter(output);
    String[] words = Stream.of(arguments).map(Object::toString).toArray(String[]::new);
    assertThat(ToolProvider.findFirst(tool).orElseThrow().run(writer, writer, words))
        .as("%s", output)
        .isZero();
  }
}
