package io.okuri.sqs;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.okuri.OkuriOptions;
import java.io.IOException;
import java.io.OutputStream;
import java.net.URI;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;

/** A gateway in a JVM of its own with a 256 MB heap, which ends with this one or when it fills. */
record GatewayProcess(Process process, URI uri) implements AutoCloseable {
  static GatewayProcess start(String storeUrl, Map<String, String> environment) throws IOException {
    ProcessBuilder builder =
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-Xmx256m",
                "-XX:+ExitOnOutOfMemoryError",
                "-XX:TieredStopAtLevel=1",
                "-cp",
                System.getProperty("java.class.path"),
                GatewayProcess.class.getName(),
                storeUrl)
            .redirectError(ProcessBuilder.Redirect.INHERIT);
    builder.environment().putAll(environment);
    Process process = builder.start();
    return new GatewayProcess(process, URI.create(process.inputReader(UTF_8).readLine()));
  }

  public static void main(String[] arguments) throws IOException {
    try (SqsGateway gateway =
        SqsGateway.builder()
            .port(0)
            .node(OkuriOptions.defaults().withLinger(Duration.ofMillis(20)))
            .start(arguments[0])) {
      System.out.println(gateway.uri());
      System.in.transferTo(OutputStream.nullOutputStream());
    }
  }

  /** As {@code kill -9}. */
  void kill() {
    process.destroyForcibly().onExit().join();
  }

  @Override
  public void close() {
    kill();
  }
}
