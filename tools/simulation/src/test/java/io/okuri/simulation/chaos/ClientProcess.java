package io.okuri.simulation.chaos;

import static java.time.Duration.ofMillis;
import static java.time.Duration.ofSeconds;

import io.okuri.Delivery;
import io.okuri.MessageQueue;
import io.okuri.Okuri;
import io.okuri.OkuriException;
import io.okuri.OkuriListener;
import io.okuri.OkuriOptions;
import io.okuri.PeerOptions;
import io.okuri.QueueAdmin;
import io.okuri.QueueName;
import io.okuri.RedriveOptions;
import io.okuri.StoreException;
import io.okuri.UnknownOutcomeException;
import io.okuri.simulation.check.Event;
import io.okuri.simulation.check.Request;
import io.okuri.simulation.check.Verdict;
import java.io.IOException;
import java.io.OutputStream;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;

/**
 * An application in a process of its own, which lives until it is killed or its parent has gone.
 */
final class ClientProcess {
  static final List<String> QUEUES = List.of("plain", "fifo");

  /** Starts a line of its output, when a coordinator has committed for it. The address follows. */
  static final String FORWARDED = "forwarded to ";

  /** Starts a line of its output, once it listens. The address follows. */
  static final String LISTENS = "listens on ";

  /** Whether it has peers. */
  enum Mode {
    ALONE,
    LISTENING
  }

  private interface Step {
    void take() throws InterruptedException;
  }

  private ClientProcess() {}

  /**
   * Takes the store's URL, the path of its history file, its number, the origin of time and its
   * mode.
   */
  public static void main(String[] args) throws IOException {
    HistoryFile historyFile =
        new HistoryFile(Path.of(args[1]), Integer.parseInt(args[2]), Long.parseLong(args[3]));
    Thread.setDefaultUncaughtExceptionHandler(
        (thread, e) ->
            historyFile.add(at -> new Event.Alarm(at, thread.getName() + " died of " + e)));
    OkuriListener listener =
        new OkuriListener() {
          private volatile String coordinator;

          @Override
          public void onCoordinatorChange(String address, boolean thisNode) {
            coordinator = address;
          }

          @Override
          public void onPeerForward(QueueName queue) {
            System.out.println(FORWARDED + coordinator);
          }

          @Override
          public void onFault(QueueName queue, OkuriException fault) {
            historyFile.examine(fault);
          }
        };
    OkuriOptions options = OkuriOptions.defaults().withTimeout(ofSeconds(3)).withListener(listener);
    if (Mode.valueOf(args[4]) == Mode.LISTENING) {
      options = options.withPeers(PeerOptions.listenOn("127.0.0.1:0"));
    }
    Okuri node = Okuri.open(args[0], options);
    node.peerAddress().ifPresent(address -> System.out.println(LISTENS + address));
    for (String queue : QUEUES) {
      new Thread(() -> use(new RecordingClient("p" + args[2], open(node, queue), historyFile)))
          .start();
    }
    System.in.transferTo(OutputStream.nullOutputStream());
    Runtime.getRuntime().halt(0);
  }

  private static MessageQueue open(Okuri node, String queue) {
    while (true) {
      try {
        return node.queue(queue);
      } catch (StoreException | UnknownOutcomeException e) {
        // The store is down, and the engine has already paused between its tries.
      }
    }
  }

  private static void use(RecordingClient client) {
    repeat(150, () -> client.sendSome(client.queue().name().value().equals("fifo")));
    repeat(150, () -> receiveAndSettle(client));
    repeat(4000, () -> client.operate(Request.Admin.OTHER, QueueAdmin::gc));
    if (client.queue().name().value().equals("plain")) {
      repeat(
          4000,
          () ->
              client.operate(
                  Request.Admin.REDRIVE,
                  admin -> admin.redrive(RedriveOptions.fromDeadLetterQueue())));
    }
    client.work();
  }

  private static void receiveAndSettle(RecordingClient client) throws InterruptedException {
    List<Delivery> messages = client.receive(10, ofMillis(500));
    switch (ThreadLocalRandom.current().nextInt(10)) {
      case 0 -> Thread.sleep(2500);
      case 1, 2 -> client.settle(messages, Verdict.NACK);
      case 3 -> client.settle(messages, Verdict.EXTEND);
      default -> {}
    }
    client.settle(messages, Verdict.ACK);
  }

  private static void repeat(int restMillis, Step step) {
    new Thread(
            () -> {
              try {
                while (true) {
                  Thread.sleep(ThreadLocalRandom.current().nextInt(2 * restMillis));
                  step.take();
                }
              } catch (InterruptedException e) {
                Thread.currentThread().interrupt();
              }
            })
        .start();
  }
}
