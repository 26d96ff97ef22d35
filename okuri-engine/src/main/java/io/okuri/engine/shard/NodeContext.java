package io.okuri.engine.shard;

import io.okuri.OkuriListener;
import io.okuri.OkuriOptions;
import io.okuri.engine.model.Limits;
import io.okuri.engine.port.Loop;
import io.okuri.engine.port.Moment;
import io.okuri.engine.port.Ports;
import io.okuri.engine.storage.Cache;
import java.time.Duration;

/** What all the queues of one node share. */
public record NodeContext(
    Ports ports,
    OkuriOptions options,
    Limits limits,
    Cache cache,
    Errands errands,
    OkuriListener listener) {

  public Loop loop() {
    return ports.loop();
  }

  /** When something that starts now, or after a linger, should give up. */
  public Moment deadline(Duration linger) {
    return loop().now().plus(linger).plus(options.timeout());
  }
}
