package io.okuri.engine.job;

import io.okuri.DamagedObjectException;
import io.okuri.MessageFilter;
import io.okuri.MessagePage;
import io.okuri.QueuedMessage;
import io.okuri.engine.browse.FoundMessage;
import io.okuri.engine.browse.MessageBrowser;
import io.okuri.engine.context.NodeContext;
import io.okuri.engine.format.ByteReader;
import io.okuri.engine.format.ByteWriter;
import io.okuri.engine.port.Futures;
import io.okuri.engine.shard.Shard;
import io.okuri.engine.value.Bytes;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;

/** Reads one page of a search. Its token is a shard, and how far the search is in each lane. */
public final class SearchPageReader {
  private static final int MAX_EXAMINED = 10_000;

  /** A page ends after this many steps, each of which may read some megabytes. */
  private static final int MAX_STEPS = 8;

  private record Page(@Override List<QueuedMessage> messages, @Override Optional<String> next)
      implements MessagePage {}

  private final NodeContext node;
  private final List<Shard> shards;
  private final long incarnation;
  private final MessageFilter filter;
  private final int max;
  private final List<QueuedMessage> messages = new ArrayList<>();
  private final Map<Long, Long> passed = new TreeMap<>();
  private int shard;
  private long examined;
  private long bytes;
  private int steps;

  public SearchPageReader(
      NodeContext node, List<Shard> shards, long incarnation, MessageFilter filter, int max) {
    this.node = node;
    this.shards = shards;
    this.incarnation = incarnation;
    this.filter = filter;
    this.max = max;
  }

  public CompletableFuture<MessagePage> read(Optional<String> token) {
    token.ifPresent(this::resume);
    return Futures.repeat(node.loop(), this::readShard)
        .thenApply(
            full ->
                new Page(
                    List.copyOf(messages),
                    shard < shards.size() ? Optional.of(token()) : Optional.empty()));
  }

  private CompletableFuture<Boolean> readShard() {
    Shard current = shards.get(shard);
    return current
        .current(incarnation)
        .thenCompose(
            state -> {
              MessageBrowser browser = current.newBrowser(filter);
              passed.forEach(browser.cursor()::pass);
              return Futures.repeat(
                  node.loop(),
                  () ->
                      browser.next(max - messages.size()).thenApply(slice -> add(browser, slice)));
            })
        .thenApply(ended -> shard < shards.size() && hasRoom());
  }

  /** Says whether to go on in this shard. */
  private boolean add(MessageBrowser browser, Optional<MessageBrowser.Slice> slice) {
    passed.clear();
    if (slice.isEmpty()) {
      shard++;
      return false;
    }
    passed.putAll(browser.cursor().passed());
    passed.keySet().removeIf(lane -> shards.get(shard).state().lane(lane).isEmpty());
    messages.addAll(slice.get().messages());
    bytes += slice.get().messages().stream().mapToLong(FoundMessage::size).sum();
    examined += slice.get().examined();
    steps++;
    return hasRoom();
  }

  private boolean hasRoom() {
    return messages.size() < max
        && examined < MAX_EXAMINED
        && steps < MAX_STEPS
        && bytes < node.limits().readBytes();
  }

  private String token() {
    ByteWriter out = new ByteWriter(32);
    out.varint(shard);
    out.list(
        passed.entrySet(),
        lane -> {
          out.varint(lane.getKey());
          out.varint(lane.getValue());
        });
    return Base64.getUrlEncoder().withoutPadding().encodeToString(out.bytes().shared());
  }

  private void resume(String token) {
    try {
      ByteReader in =
          new ByteReader("a page's token", Bytes.wrap(Base64.getUrlDecoder().decode(token)));
      shard = in.atMost(shards.size() - 1);
      in.entries(passed, in::varint, in::varint);
      in.requireEnd();
    } catch (DamagedObjectException | IllegalArgumentException e) {
      throw new IllegalArgumentException(
          "bad token for a page: pass it exactly as the last page gave it", e);
    }
  }
}
