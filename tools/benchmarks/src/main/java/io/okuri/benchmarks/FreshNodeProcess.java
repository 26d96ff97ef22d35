package io.okuri.benchmarks;

import io.okuri.Delivery;
import io.okuri.MessageQueue;
import io.okuri.Okuri;
import io.okuri.OkuriOptions;
import io.okuri.benchmarks.load.MeteredStore;
import io.okuri.spi.Stores;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;

/** A new node in a JVM of its own, with a small heap, that takes one message and acks it. */
final class FreshNodeProcess {
  private FreshNodeProcess() {}

  /** How many requests it made, from opening the queue to holding the message. */
  static long requestsToFirstMessage(String store, String queue)
      throws IOException, InterruptedException {
    return Long.parseLong(
        ChildProcess.run(
            new ProcessBuilder(
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-Xmx256m",
                "-XX:+ExitOnOutOfMemoryError",
                "-cp",
                System.getProperty("java.class.path"),
                FreshNodeProcess.class.getName(),
                store,
                queue)));
  }

  public static void main(String[] args) {
    try (MeteredStore store = new MeteredStore(Stores.open(args[0]));
        Okuri okuri = Okuri.open(store, OkuriOptions.defaults())) {
      MessageQueue queue = okuri.queue(args[1]);
      Delivery first = queue.receive(Duration.ofSeconds(30)).orElseThrow();
      System.out.println(store.requests().total());
      queue.ack(first.receipt());
    }
  }
}
