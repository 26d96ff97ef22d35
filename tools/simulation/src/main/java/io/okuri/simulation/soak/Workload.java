package io.okuri.simulation.soak;

import io.okuri.Delivery;
import io.okuri.Message;
import io.okuri.MessageQueue;
import io.okuri.Okuri;
import io.okuri.OkuriException;
import io.okuri.QueueOptions;
import io.okuri.Receipt;
import io.okuri.ReceiveOptions;
import io.okuri.SendResult;
import io.okuri.Worker;
import io.okuri.simulation.soak.EventCounts.Event;
import io.okuri.simulation.soak.Violations.Rule;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.LongConsumer;

/** The application: its queues and workers, and threads that send, receive, ack and read stats. */
final class Workload {
  static final int QUEUES = 240;

  /** The first queues, which alone get small messages. The last of a quiet queue's is large. */
  private static final int BUSY_QUEUES = 24;

  /** The first queues, which have a thread that receives and acks in place of a worker. */
  private static final int RECEIVED_QUEUES = 4;

  private static final String DEAD_LETTERS = "dead-letters";
  private static final ReceiveOptions RECEIVE =
      ReceiveOptions.upTo(10).withWait(Timing.RECEIVE_WAIT);

  private final List<MessageQueue> queues = new ArrayList<>();
  private final List<Thread> threads = new ArrayList<>();
  private final Timing timing;
  private final Monitor monitor;
  private final FaultyHandler handler;
  private volatile boolean sending;
  private volatile boolean stopped;

  Workload(Timing timing, Monitor monitor) {
    this.timing = timing;
    this.monitor = monitor;
    this.handler = new FaultyHandler(monitor.ledger(), monitor.counts());
  }

  void createQueues(Okuri okuri) {
    okuri.openOrCreate(
        DEAD_LETTERS,
        QueueOptions.none().withUnlimitedAttempts().withVisibility(timing.visibility()));
    for (int i = 0; i < QUEUES; i++) {
      okuri.openOrCreate(
          name(i),
          QueueOptions.none()
              .withFifo(isFifo(i))
              .withShards(i % 10 == 2 || i % 40 == 1 ? 3 : 1)
              .withVisibility(timing.visibility())
              .withMaxAttempts(3)
              .withDeadLetterQueue(DEAD_LETTERS));
    }
  }

  void start(Okuri okuri) {
    for (int i = 0; i < QUEUES; i++) {
      queues.add(okuri.queue(name(i)));
    }
    queues.add(okuri.queue(DEAD_LETTERS));
    for (int i = 0; i < QUEUES; i++) {
      MessageQueue queue = queues.get(i);
      if (i < RECEIVED_QUEUES) {
        repeat("receive", 20, turn -> receiveAndAck(queue));
      } else {
        work(queue.worker(handler).concurrency(i < BUSY_QUEUES ? 4 : 1));
      }
    }
    work(queues.get(QUEUES).worker(handler::consume));
    repeat("small", 20, this::sendSmall);
    repeat("large", 125, this::sendLarge);
    repeat("stats", 100, turn -> isEmpty(queues.get((int) (turn % QUEUES))));
  }

  void setSending(boolean sending) {
    this.sending = sending;
  }

  /** The queues that hold a message, or could not be read. */
  List<String> undrainedQueues() {
    List<String> undrained = new ArrayList<>();
    for (MessageQueue queue : queues) {
      try {
        if (!isEmpty(queue)) {
          undrained.add(queue.name().value());
        }
      } catch (OkuriException e) {
        undrained.add(queue.name().value());
      }
    }
    return undrained;
  }

  /** Ends its own threads. Closing the node ends the workers. */
  void stop() throws InterruptedException {
    stopped = true;
    for (Thread thread : threads) {
      thread.join();
    }
  }

  private void work(Worker.Builder builder) {
    Worker worker = builder.backoff(Duration.ofMillis(100), Duration.ofSeconds(1)).start();
    CompletableFuture<?> unused =
        worker
            .stopped()
            .whenComplete(
                (nothing, failure) -> {
                  if (!stopped) {
                    monitor.violations().add(Rule.CRASH, "a worker stopped: " + failure);
                  }
                });
  }

  private void sendSmall(long turn) {
    ThreadLocalRandom random = ThreadLocalRandom.current();
    // From 0 to 32 KiB, with each power of two as likely as any other.
    send(random.nextInt(BUSY_QUEUES), random.nextInt(1 << random.nextInt(16)));
  }

  private void sendLarge(long turn) {
    // A stride with no factor in common with the count reaches every queue.
    int queue = (int) (turn * 7 % QUEUES);
    send(queue, turn % 61 == 3 ? Message.MAX_BODY_BYTES : turn % 23 == 0 ? 4 << 20 : 1 << 20);
  }

  private void send(int queue, int bytes) {
    SendLedger ledger = monitor.ledger();
    if (!sending || ledger.unfinished() >= SendLedger.CAPACITY) {
      return;
    }
    long serial = ledger.begin();
    Message tagged = SerialTag.attach(Message.of(new byte[bytes]), serial);
    Message message = isFifo(queue) ? tagged.withGroup("group-" + serial % 8) : tagged;
    CompletableFuture<SendResult> sent =
        monitor
            .calls()
            .watch("sendAsync", timing.bufferLimit(), () -> queues.get(queue).sendAsync(message));
    Duration admitted = monitor.clock().now();
    CallWatchdog.Call call =
        monitor
            .calls()
            .begin("a send", timing.sendLimit(), () -> ledger.timeoutStart(serial, admitted));
    CompletableFuture<?> unused =
        sent.whenComplete(
            (result, failure) -> {
              call.end();
              if (failure == null) {
                monitor.counts().add(Event.SEND_CONFIRMED);
                ledger.confirmed(serial);
                return;
              }
              monitor.counts().add(Event.SEND_FAILED);
              ledger.failed(serial);
              Throwable cause =
                  failure instanceof CompletionException ? failure.getCause() : failure;
              if (!(cause instanceof OkuriException)) {
                monitor.violations().add(Rule.CRASH, "a send failed with " + cause);
              }
            });
  }

  private void receiveAndAck(MessageQueue queue) {
    List<Delivery> received =
        monitor.calls().watch("a receive", timing.receiveLimit(), () -> queue.receive(RECEIVE));
    if (!received.isEmpty()) {
      received.forEach(handler::consume);
      List<Receipt> receipts = received.stream().map(Delivery::receipt).toList();
      monitor.calls().watch("an ack", timing.callLimit(), () -> queue.ackAll(receipts));
      monitor.counts().add(Event.ACK);
    }
  }

  private boolean isEmpty(MessageQueue queue) {
    boolean empty = monitor.calls().watch("stats", timing.callLimit(), queue::stats).isEmpty();
    monitor.counts().add(Event.STATS);
    return empty;
  }

  private void repeat(String name, int restMillis, LongConsumer step) {
    Runnable loop =
        () -> {
          for (long turn = 0; !stopped; turn++) {
            try {
              Thread.sleep(restMillis);
              step.accept(turn);
            } catch (OkuriException e) {
              monitor.counts().add(Event.CALL_FAILED);
            } catch (InterruptedException e) {
              throw new IllegalStateException(e);
            }
          }
        };
    Thread thread = new Thread(loop, "soak-" + name);
    threads.add(thread);
    thread.start();
  }

  private static String name(int queue) {
    return "queue-" + queue;
  }

  private static boolean isFifo(int queue) {
    return queue % 5 == 1;
  }
}
