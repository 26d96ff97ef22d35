package io.okuri.engine;

import static org.assertj.core.api.Assertions.assertThat;

import io.okuri.Message;
import io.okuri.MessageQueue;
import io.okuri.Okuri;
import io.okuri.OkuriOptions;
import io.okuri.local.MemoryStore;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.logging.Handler;
import java.util.logging.Level;
import java.util.logging.LogRecord;
import java.util.logging.Logger;
import java.util.logging.StreamHandler;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(120)
class CommitLogTest {
  @Test
  void aCommitCanBeFollowedThroughALostRaceAndNoBodyIsLogged() {
    List<String> lines = new CopyOnWriteArrayList<>();
    Handler collector =
        new StreamHandler() {
          @Override
          public synchronized void publish(LogRecord entry) {
            lines.add(entry.getMessage());
          }
        };
    Logger log = Logger.getLogger("io.okuri.commits");
    MemoryStore store = new MemoryStore();
    try (Okuri okuri = Okuri.open(store, OkuriOptions.defaults())) {
      MessageQueue queue = okuri.openOrCreate("followed");
      try (Okuri rival = Okuri.open(store, OkuriOptions.defaults())) {
        rival.queue("followed").send(Message.of("first"));
      }
      log.addHandler(collector);
      log.setLevel(Level.FINE);
      queue.send(Message.of("SECRET"));
    } finally {
      log.setLevel(null);
      log.removeHandler(collector);
    }

    assertThat(String.join("\n", lines))
        .containsSubsequence(
            "queue followed, shard 0: a round begins",
            "1 operations change it",
            "writing",
            "another node won",
            "writing",
            "the store answers Applied",
            "committed in")
        .doesNotContain("SECRET");
  }
}
