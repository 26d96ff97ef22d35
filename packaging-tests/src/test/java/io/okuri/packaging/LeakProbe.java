package io.okuri.packaging;

import com.sun.management.UnixOperatingSystemMXBean;
import io.okuri.Message;
import io.okuri.MessageQueue;
import io.okuri.Okuri;
import io.okuri.OkuriOptions;
import java.lang.management.ManagementFactory;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.stream.IntStream;

/**
 * Takes a store's URL and a number of times to open it, use it and close it. Prints what is left
 * behind, a line for each thing. It has a JVM to itself, so that all that is left is its own.
 */
final class LeakProbe {
  /** An SDK starts pools for the whole JVM, and the JVM opens jars, when they are first used. */
  private static final int WARM_UP = 5;

  /** A thread may take a moment to die, and one in an SDK's pool two minutes of idleness. */
  private static final Duration PATIENCE = Duration.ofMinutes(3);

  private LeakProbe() {}

  public static void main(String[] args) throws InterruptedException {
    String url = args[0];
    IntStream.range(0, WARM_UP).forEach(cycle -> use(url));
    int threads = threads().size();
    long descriptors = descriptors();

    IntStream.range(0, Integer.parseInt(args[1])).forEach(cycle -> use(url));

    long deadline = System.nanoTime() + PATIENCE.toNanos();
    while (!leftSince(threads, descriptors).isEmpty() && System.nanoTime() - deadline < 0) {
      Thread.sleep(200);
    }
    leftSince(threads, descriptors).forEach(System.out::println);
  }

  /** Closes the node alone, which must stop its worker. */
  private static void use(String url) {
    try (Okuri okuri = Okuri.open(url, OkuriOptions.defaults().withLinger(Duration.ZERO))) {
      MessageQueue jobs = okuri.openOrCreate("jobs");
      CompletableFuture<UUID> handled = new CompletableFuture<>();
      UUID sent = jobs.send(Message.of("job")).id();
      jobs.worker(job -> handled.complete(job.id())).concurrency(2).start();
      if (!handled.join().equals(sent)) {
        throw new IllegalStateException("closing a node lost an ack");
      }
    }
  }

  private static List<String> leftSince(int threadsBefore, long descriptorsBefore) {
    List<String> threads = threads();
    List<String> left = new ArrayList<>();
    if (threads.size() > threadsBefore
        || threads.stream().anyMatch(name -> name.startsWith("okuri"))) {
      left.add(threadsBefore + " threads became " + threads);
    }
    long descriptors = descriptors();
    if (descriptors > descriptorsBefore) {
      left.add(descriptorsBefore + " file descriptors became " + descriptors);
    }
    return left;
  }

  private static List<String> threads() {
    return Thread.getAllStackTraces().keySet().stream().map(Thread::getName).sorted().toList();
  }

  private static long descriptors() {
    return ((UnixOperatingSystemMXBean) ManagementFactory.getOperatingSystemMXBean())
        .getOpenFileDescriptorCount();
  }
}
