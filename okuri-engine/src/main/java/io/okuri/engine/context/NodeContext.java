package io.okuri.engine.context;

import io.okuri.OkuriListener;
import io.okuri.OkuriOptions;
import io.okuri.engine.lane.SizeLimits;
import io.okuri.engine.port.DebugLog;
import io.okuri.engine.port.EventLoop;
import io.okuri.engine.port.MonotonicTime;
import io.okuri.engine.port.Ports;
import io.okuri.engine.storage.ObjectCache;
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
    SizeLimits limits,
    ObjectCache cache,
    TransferLimiter uploads,
    TransferLimiter downloads,
    ByteQuota claiming,
    ByteQuota prefetched,
    PendingOperations pending,
    Uplink uplink,
    OkuriListener listener,
    DebugLog log) {
  private static final long CACHE_BYTES = 48 << 20;

  public static NodeContext of(
      Ports ports, OkuriOptions options, SizeLimits limits, OkuriListener listener, DebugLog log) {
    TransferLimiter downloads = new TransferLimiter(ports, limits);
    return new NodeContext(
        ports,
        options,
        limits,
        new ObjectCache(CACHE_BYTES),
        new TransferLimiter(ports, limits),
        downloads,
        new ByteQuota(() -> 2 * downloads.readBytes()),
        new ByteQuota(() -> 2L * limits.prefetchBytes()),
        new PendingOperations(ports.loop()),
        new Uplink(options.timeout()),
        listener,
        log);
  }

  public EventLoop loop() {
    return ports.loop();
  }

  /** When something that starts now, or after a linger, should give up. */
  public MonotonicTime deadline(Duration linger) {
    return loop().now().plus(linger).plus(options.timeout());
  }
}
