package io.okuri.benchmarks.load;

import io.okuri.spi.ConditionalObjectStore;
import io.okuri.spi.WriteResult;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;

/** Counts the requests that pass through it. It knows a manifest by its documented key. */
public final class MeteredStore extends InterceptingStore {
  private static final String MANIFESTS = "manifests/";

  private final AtomicInteger largestManifest = new AtomicInteger();
  private Requests requests = Requests.NONE;

  /** Takes over a store. */
  public MeteredStore(ConditionalObjectStore store) {
    super(store);
  }

  /** Those made so far. */
  public synchronized Requests requests() {
    return requests;
  }

  /** The bytes of the largest manifest that was committed through this. */
  public int largestManifest() {
    return largestManifest.get();
  }

  @Override
  protected <T> T around(Verb verb, Supplier<T> request) {
    count(
        switch (verb) {
          case GET -> new Requests(1, 0, 0, 0, 0);
          case PUT -> new Requests(0, 1, 0, 0, 0);
          case LIST -> new Requests(0, 0, 1, 0, 0);
          case DELETE -> Requests.NONE;
        });
    return request.get();
  }

  @Override
  protected WriteResult write(String key, byte[] body, Supplier<WriteResult> request) {
    WriteResult result = super.write(key, body, request);
    if (key.startsWith(MANIFESTS)) {
      boolean applied = result instanceof WriteResult.Applied;
      count(new Requests(0, 0, 0, 1, applied ? 1 : 0));
      largestManifest.accumulateAndGet(applied ? body.length : 0, Math::max);
    }
    return result;
  }

  private synchronized void count(Requests more) {
    requests = requests.plus(more);
  }
}
