package io.okuri.benchmarks.failover;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.okuri.Okuri;
import io.okuri.OkuriOptions;
import io.okuri.PeerOptions;
import io.okuri.fixtures.server.TestBucket;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;

/**
 * A JVM that does what {@code okuri coordinate} does, and ends when this one does.
 *
 * @param address where it listens
 */
record ListenerProcess(Process process, String address) implements AutoCloseable {
  static ListenerProcess start(TestBucket bucket, String prefix, Path logs) throws IOException {
    Path log = Files.createTempFile(logs, "listener", ".log");
    ProcessBuilder command =
        new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-Xmx256m",
                "-cp",
                System.getProperty("java.class.path"),
                ListenerProcess.class.getName(),
                bucket.storeUrl(prefix))
            .redirectError(log.toFile());
    command.environment().putAll(bucket.environment());
    command.environment().put("AWS_EC2_METADATA_DISABLED", "true");
    Process process = command.start();
    String address = process.inputReader(UTF_8).readLine();
    if (address == null) {
      throw new IOException("a listener did not start:\n" + Files.readString(log));
    }
    return new ListenerProcess(process, address);
  }

  void signal(String name) throws IOException, InterruptedException {
    Process kill =
        new ProcessBuilder("/bin/sh", "-c", "kill -s \"$0\" \"$1\"", name, "" + process.pid())
            .start();
    if (kill.waitFor() != 0) {
      throw new IOException("cannot send SIG" + name + " to the listener at " + address);
    }
  }

  @Override
  public void close() {
    process.destroyForcibly().onExit().join();
  }

  public static void main(String[] args) throws IOException {
    Okuri node =
        Okuri.open(args[0], OkuriOptions.defaults().withPeers(PeerOptions.listenOn("127.0.0.1:0")));
    node.queues();
    Runtime.getRuntime().addShutdownHook(new Thread(node::close));
    System.out.println(node.peerAddress().orElseThrow());
    System.in.transferTo(OutputStream.nullOutputStream());
    Runtime.getRuntime().halt(1);
  }
}
