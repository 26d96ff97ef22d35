package io.okuri.conformance;

import io.okuri.StoreException;
import io.okuri.spi.KeyPage;
import io.okuri.spi.WriteResult;
import java.net.URI;
import java.util.function.BiFunction;

/** A client that makes a round trip to an {@link EchoServer} before and after each write. */
final class RemoteStore extends SoundStore {
  private final SoundStore store;
  private final URI endpoint;
  private final BiFunction<ConditionalWrite, StoreException, WriteResult> onLostReply;

  RemoteStore(
      SoundStore store,
      URI endpoint,
      BiFunction<ConditionalWrite, StoreException, WriteResult> onLostReply) {
    this.store = store;
    this.endpoint = endpoint;
    this.onLostReply = onLostReply;
  }

  @Override
  WriteResult write(ConditionalWrite write) {
    connect();
    WriteResult result = store.write(write);
    return EchoServer.answers(endpoint) ? result : onLostReply.apply(write, reset());
  }

  @Override
  public KeyPage list(String prefix, String pageToken) {
    connect();
    return store.list(prefix, pageToken);
  }

  private void connect() {
    if (!EchoServer.answers(endpoint)) {
      throw reset();
    }
  }

  private static StoreException reset() {
    return new StoreException(StoreException.Kind.UNAVAILABLE, "connection reset");
  }
}
