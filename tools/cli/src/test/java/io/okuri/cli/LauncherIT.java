package io.okuri.cli;

import static org.assertj.core.api.Assertions.assertThat;

import io.okuri.cli.Processes.Running;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** The launcher in a small project of its own, where "mvn" hands over the jars already built. */
final class LauncherIT extends ProcessTestBase {
  private static final String MAVEN =
      """
      #!/bin/sh
      echo build >> "$BUILD_LOG"
      echo chatter
      if grep -q broken module/src/main/Source.java; then echo 'Source.java: error'; exit 1; fi
      mkdir -p tools/cli/target && cp -R "$BUILT/okuri-cli.jar" "$BUILT/lib" tools/cli/target
      """;

  private Path project;
  private Path source;
  private String okuri;

  @BeforeEach
  void makeProject() throws IOException {
    project = Files.createDirectories(directory.resolve("my project"));
    source = Files.createDirectories(project.resolve("module/src/main")).resolve("Source.java");
    Files.writeString(source, "first");
    Files.writeString(project.resolve("pom.xml"), "");
    Files.copy(
        Path.of("../../okuri"), project.resolve("okuri"), StandardCopyOption.COPY_ATTRIBUTES);

    Path bin = Files.createDirectory(directory.resolve("bin"));
    assertThat(Files.writeString(bin.resolve("mvn"), MAVEN).toFile().setExecutable(true)).isTrue();
    okuri =
        Files.createSymbolicLink(bin.resolve("okuri"), Path.of("../my project/okuri")).toString();
    processes.env().put("PATH", bin + ":" + System.getenv("PATH"));
    processes.env().put("JAVA_HOME", Processes.JAVA_HOME.toString());
    processes.env().put("BUILT", Processes.TARGET.toString());
    processes.env().put("BUILD_LOG", directory.resolve("builds").toString());
  }

  @Test
  void launchersThatStartTogetherShareOneBuildDespiteADeadOnesLock() throws Exception {
    Process dead = processes.start("true").process();
    dead.waitFor();
    Path lock = Files.createDirectories(project.resolve(".cache/cli")).resolve("lock");
    Files.createSymbolicLink(lock, Path.of(Long.toString(dead.pid())));
    Running first = processes.start(okuri, "--version");
    while (!Files.exists(directory.resolve("builds"))) {
      assertThat(first.process().waitFor(10, TimeUnit.MILLISECONDS)).isFalse();
    }

    for (Running launcher :
        List.of(first, processes.start(okuri, "-V"), processes.start(okuri, "-V"))) {
      assertThat(launcher.result().out()).matches("okuri \\d\\S+\n");
    }

    processes.start(okuri, "--version").result().ok();
    assertThat(builds()).isEqualTo(1);
  }

  @Test
  void aChangedSourceIsBuiltWithoutDisturbingARunningProcess() throws Exception {
    assertThat(processes.start(okuri, "create", "jobs").result().exit()).isZero();
    Running waiting = processes.start(okuri, "receive", "jobs", "--wait", "1h");
    // Its command becomes java only if the launcher execs, which is what lets signals through.
    while (!waiting.process().info().command().orElse("").endsWith("/java")) {
      assertThat(waiting.process().waitFor(10, TimeUnit.MILLISECONDS)).isFalse();
    }

    Files.writeString(source, "second");
    RunResult sent = processes.start(okuri, "send", "jobs", "a").result();

    assertThat(builds()).isEqualTo(2);
    assertThat(waiting.result().ok().field("id")).isEqualTo(sent.lines()).hasSize(1);
  }

  @Test
  void aFailedBuildIsShownOnStandardErrorAndNothingRuns() throws Exception {
    Files.writeString(source, "broken");

    RunResult result = processes.start(okuri, "--version").result();

    assertThat(result.exit()).isEqualTo(1);
    assertThat(result.out()).isEmpty();
    assertThat(result.err()).contains("Source.java: error", "the build failed");
    assertThat(project.resolve(".cache/cli")).isEmptyDirectory();
  }

  @Test
  void aWrongJavaHomeIsNamed() throws Exception {
    processes.env().put("JAVA_HOME", directory.toString());

    processes.start(okuri, "--version").result().failed(1, "JAVA_HOME");
  }

  @Test
  void aLocalSendIsUtf8InTheCLocaleAndLoadsNoCloudSdk() throws Exception {
    assertThat(processes.start(okuri, "create", "jobs").result().exit()).isZero();
    processes.env().put("LC_ALL", "C");
    processes.env().put("JAVA_OPTS", "-Xmx64m -Xlog:class+load:file=classes.log");
    // In a script, since this JVM's own locale would mangle them as arguments.
    Files.writeString(
        directory.resolve("send.sh"),
        "printf 送り > é.txt && okuri send jobs --lines é.txt && rm é.txt && okuri send jobs café");

    processes.start("sh", "send.sh").result().ok();

    assertThat(Files.readString(directory.resolve("classes.log")))
        .contains("io.okuri.cli.send.SendCommand")
        .doesNotContain("software.amazon", "io.minio", "com.google", "com.azure", "com.fasterxml");
    assertThat(processes.start(okuri, "peek", "jobs", "--all").result().ok().field("body"))
        .containsExactly("送り", "café");
  }

  private int builds() throws IOException {
    return Files.readAllLines(directory.resolve("builds")).size();
  }
}
