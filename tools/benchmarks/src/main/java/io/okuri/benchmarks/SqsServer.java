package io.okuri.benchmarks;

import io.okuri.OkuriOptions;
import io.okuri.fixtures.net.Loopback;
import io.okuri.fixtures.server.TestBucket;
import io.okuri.sqs.SqsGateway;
import java.io.File;
import java.io.IOException;
import java.io.OutputStream;
import java.net.ConnectException;
import java.net.Socket;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/** A server that speaks SQS on loopback, in a JVM of its own, which ends when this one does. */
record SqsServer(Process process, URI endpoint) implements AutoCloseable {
  static final String KEY_ID = "BENCHMARK";
  static final String SECRET = "made-up-for-the-benchmark";

  private static final String GATEWAY = "gateway";

  /** It checks signatures, which ElasticMQ does not. */
  static SqsServer gateway(TestBucket bucket, Duration linger, Path home)
      throws IOException, InterruptedException {
    URI endpoint = Loopback.unusedEndpoint();
    ProcessBuilder command =
        java(
            List.of(),
            System.getProperty("java.class.path"),
            GATEWAY,
            "" + endpoint.getPort(),
            bucket.storeUrl("bench"),
            linger.toString());
    command.environment().putAll(bucket.environment());
    return start(command, endpoint, home);
  }

  static SqsServer elasticMq(Path pom, Path home) throws IOException, InterruptedException {
    Path jars = home.resolve("classpath");
    ChildProcess.run(
        new ProcessBuilder(
            "mvn",
            "-B",
            "-q",
            "-f",
            pom.toString(),
            "dependency:build-classpath",
            "-Dmdep.outputFile=" + jars));
    URI endpoint = Loopback.unusedEndpoint();
    List<String> settings =
        List.of(
            "-Drest-sqs.bind-hostname=" + endpoint.getHost(),
            "-Drest-sqs.bind-port=" + endpoint.getPort(),
            "-Dgenerate-node-address=true",
            "-Dpekko.http.server.request-timeout=120s",
            "-Dmessages-storage.enabled=true",
            "-Dmessages-storage.uri=jdbc:h2:" + home.resolve("messages"));
    String classPath =
        Files.readString(jars) + File.pathSeparator + System.getProperty("java.class.path");
    return start(java(settings, classPath, "org.elasticmq.server.Main"), endpoint, home);
  }

  @Override
  public void close() {
    process.destroyForcibly().onExit().join();
  }

  private static ProcessBuilder java(List<String> options, String classPath, String... arguments) {
    List<String> command = new ArrayList<>();
    command.add(Path.of(System.getProperty("java.home"), "bin", "java").toString());
    command.addAll(options);
    command.addAll(List.of("-Xmx1g", "-cp", classPath, Tethered.class.getName()));
    command.addAll(List.of(arguments));
    return new ProcessBuilder(command);
  }

  private static SqsServer start(ProcessBuilder command, URI endpoint, Path home)
      throws IOException, InterruptedException {
    Path log = home.resolve("server.log");
    Process process = command.redirectErrorStream(true).redirectOutput(log.toFile()).start();
    while (process.isAlive()) {
      try {
        new Socket(endpoint.getHost(), endpoint.getPort()).close();
        return new SqsServer(process, endpoint);
      } catch (ConnectException notYet) {
        Thread.sleep(100);
      }
    }
    throw new IOException("the server did not start:\n" + Files.readString(log));
  }

  /** Runs the gateway or a main class until standard input closes, as it does with the parent. */
  static final class Tethered {
    private Tethered() {}

    public static void main(String[] args) {
      try {
        if (args[0].equals(GATEWAY)) {
          SqsGateway.builder()
              .port(Integer.parseInt(args[1]))
              .keys(KEY_ID + ":" + SECRET)
              .node(OkuriOptions.defaults().withLinger(Duration.parse(args[3])))
              .start(args[2]);
        } else {
          Class.forName(args[0])
              .getMethod("main", String[].class)
              .invoke(null, (Object) new String[0]);
        }
        System.in.transferTo(OutputStream.nullOutputStream());
      } catch (IOException | ReflectiveOperationException | RuntimeException e) {
        e.printStackTrace(System.err);
      } finally {
        Runtime.getRuntime().halt(1);
      }
    }
  }
}
