package io.okuri.peers;

import static java.util.Objects.requireNonNull;

import io.okuri.engine.transport.PeerNetwork.Receiver;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Takes what one connection hears to its receiver, on the node's loop and in order. */
final class Inbox {
  private final Consumer<Runnable> loop;
  private final Runnable onRoom;
  private final AtomicLong waitingBytes = new AtomicLong();
  private volatile boolean silenced;

  /** Used on the node's loop only. */
  private @Nullable Receiver receiver;

  /** Has {@code onRoom} run, on the node's loop, whenever it stops being full. */
  Inbox(Consumer<Runnable> loop, Runnable onRoom) {
    this.loop = loop;
    this.onRoom = onRoom;
  }

  /** Must come before any frame. */
  void open(Supplier<Receiver> newReceiver) {
    post(() -> receiver = newReceiver.get());
  }

  void frame(byte[] frame) {
    int weight = Limits.weightOf(frame);
    waitingBytes.addAndGet(weight);
    post(
        () -> {
          long before = waitingBytes.getAndAdd(-weight);
          requireNonNull(receiver).onFrame(frame);
          if (before >= Limits.READ_AHEAD_BYTES && before - weight < Limits.READ_AHEAD_BYTES) {
            onRoom.run();
          }
        });
  }

  void closed(String reason) {
    post(() -> requireNonNull(receiver).onClosed(reason));
  }

  boolean isFull() {
    return waitingBytes.get() >= Limits.READ_AHEAD_BYTES;
  }

  /** The receiver hears nothing more, not even what is on its way to the loop. */
  void silence() {
    silenced = true;
  }

  private void post(Runnable callback) {
    if (!silenced) {
      loop.accept(
          () -> {
            if (!silenced) {
              callback.run();
            }
          });
    }
  }
}
