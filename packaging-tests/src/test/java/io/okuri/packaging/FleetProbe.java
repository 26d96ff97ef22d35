package io.okuri.packaging;

import io.okuri.Message;
import io.okuri.Okuri;
import io.okuri.OkuriListener;
import io.okuri.OkuriOptions;
import io.okuri.PeerOptions;
import io.okuri.QueueName;
import java.util.concurrent.CountDownLatch;

/**
 * An application of three nodes: one coordinates, one sends and one works. It ends once the last
 * two have used the first.
 */
final class FleetProbe {
  private FleetProbe() {}

  public static void main(String[] arguments) {
    String url = arguments[0];
    CountDownLatch sent = new CountDownLatch(1);
    CountDownLatch acked = new CountDownLatch(1);
    try (Okuri coordinator =
            Okuri.open(
                url, OkuriOptions.defaults().withPeers(PeerOptions.listenOn("127.0.0.1:0")));
        Okuri sender = Okuri.open(url, connecting(sent));
        Okuri worker = Okuri.open(url, connecting(acked))) {
      coordinator.openOrCreate("jobs");
      worker.queue("jobs").worker(job -> {}).start();
      for (int i = 0; i < 600 && sent.getCount() + acked.getCount() > 0; i++) {
        sender.queue("jobs").send(Message.of("job"));
      }
      System.out.println("nodes that never forwarded: " + (sent.getCount() + acked.getCount()));
    }
  }

  private static OkuriOptions connecting(CountDownLatch forwarded) {
    return OkuriOptions.defaults()
        .withPeers(PeerOptions.connectOnly())
        .withListener(
            new OkuriListener() {
              @Override
              public void onPeerForward(QueueName queue) {
                forwarded.countDown();
              }
            });
  }
}
