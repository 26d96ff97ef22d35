package io.okuri.engine.shard;

import io.okuri.OkuriListener;
import io.okuri.OkuriOptions;
import io.okuri.engine.model.Limits;
import io.okuri.engine.port.Loop;
import io.okuri.engine.port.Moment;
import io.okuri.engine.port.Ports;
import io.okuri.engine.storage.Cache;
import io.okuri.engine.storage.TransferLimiter;
import java.time.Duration;

/**
 * What all the queues of one node share.
 *
 * @param claiming the bytes of the messages that are being claimed and read
 * @param prefetched the bytes of the messages that wait in its workers for a handler
 */
public record NodeContext(
    Ports ports,
    OkuriOptions options,
    Limits limits,
    Cache cache,
    TransferLimiter uploads,
    TransferLimiter downloads,
    ByteQuota claiming,
    ByteQuota prefetched,
    Errands errands,
    OkuriListener listener) {
  private static final long CACHE_BYTES = 48 << 20;

  public static NodeContext of(
      Ports ports, OkuriOptions options, Limits limits, OkuriListener listener) {
    TransferLimiter downloads = new TransferLimiter(ports, limits);
    return new NodeContext(
        ports,
        options,
        limits,
        new Cache(CACHE_BYTES),
        new TransferLimiter(ports, limits),
        downloads,
        new ByteQuota(() -> 2 * downloads.readBytes()),
        new ByteQuota(() -> 2L * limits.prefetchBytes()),
        new Errands(ports.loop()),
        listener);
  }

  public Loop loop() {
    return ports.loop();
  }

  /** When something that starts now, or after a linger, should give up. */
  public Moment deadline(Duration linger) {
    return loop().now().plus(linger).plus(options.timeout());
  }
}
