package io.okuri.engine.world;

import static java.time.Duration.ofMillis;

import io.okuri.engine.port.StorePort;
import io.okuri.spi.ConditionalObjectStore;
import java.time.Duration;
import java.util.EnumMap;
import java.util.LinkedHashMap;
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

  /** By direction, the bytes that each transfer has left. */
  private final Map<StorePort.Verb, Map<CompletableFuture<Void>, Double>> transfers =
      new EnumMap<>(StorePort.Verb.class);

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
    Map<CompletableFuture<Void>, Double> active =
        transfers.computeIfAbsent(request.verb(), verb -> new LinkedHashMap<>());
    if (active.isEmpty()) {
      world.at(world.now().plus(TICK), () -> tick(active));
    }
    CompletableFuture<Void> carried = new CompletableFuture<>();
    active.put(carried, (double) bytes);
    return carried.thenApply(done -> result);
  }

  private void tick(Map<CompletableFuture<Void>, Double> active) {
    double share = bytesATick / active.size();
    active.replaceAll((transfer, left) -> left - share);
    List<CompletableFuture<Void>> done =
        active.keySet().stream().filter(transfer -> active.get(transfer) <= 0).toList();
    done.forEach(active::remove);
    if (!active.isEmpty()) {
      world.at(world.now().plus(TICK), () -> tick(active));
    }
    done.forEach(transfer -> transfer.complete(null));
  }
}
