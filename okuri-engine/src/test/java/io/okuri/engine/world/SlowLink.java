package io.okuri.engine.world;

import static java.time.Duration.ofMillis;

import io.okuri.engine.port.StorePort;
import io.okuri.spi.ConditionalObjectStore;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;

/** A link whose speed is shared evenly by the transfers that are under way in one direction. */
final class SlowLink {
  private static final Duration TICK = ofMillis(20);

  private final World world;
  private final ConditionalObjectStore store;
  private final double bytesATick;

  private final Map<StorePort.Verb, List<Transfer>> transfers = new EnumMap<>(StorePort.Verb.class);

  private static final class Transfer {
    final CompletableFuture<Void> carried = new CompletableFuture<>();
    double bytesLeft;
  }

  SlowLink(World world, ConditionalObjectStore store, long bytesASecond) {
    this.world = world;
    this.store = store;
    this.bytesATick = bytesASecond * TICK.toMillis() / 1000.0;
  }

  <T> CompletableFuture<T> carry(StorePort.Request<T> request) {
    T result = request.call().apply(store);
    int bytes =
        request.verb() == StorePort.Verb.PUT
            ? world.bytes(request.key()).length
            : ((Optional<?>) result).map(range -> ((byte[]) range).length).orElse(0);
    List<Transfer> active = transfers.computeIfAbsent(request.verb(), verb -> new ArrayList<>());
    if (active.isEmpty()) {
      world.events().after(TICK, () -> tick(active));
    }
    Transfer transfer = new Transfer();
    transfer.bytesLeft = bytes;
    active.add(transfer);
    return transfer.carried.thenApply(done -> result);
  }

  private void tick(List<Transfer> active) {
    active.forEach(transfer -> transfer.bytesLeft -= bytesATick / active.size());
    List<Transfer> done = active.stream().filter(transfer -> transfer.bytesLeft <= 0).toList();
    active.removeAll(done);
    if (!active.isEmpty()) {
      world.events().after(TICK, () -> tick(active));
    }
    done.forEach(transfer -> transfer.carried.complete(null));
  }
}
