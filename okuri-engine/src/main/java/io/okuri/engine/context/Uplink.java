package io.okuri.engine.context;

import static io.okuri.engine.value.Comparables.min;
import static java.util.Objects.requireNonNull;

import io.okuri.Durations;
import io.okuri.engine.wire.PeerMessage;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;

/** A node's way to its coordinator, as all its queues share it. */
public final class Uplink {
  /** A coordinator that has not answered after this long is taken to be stuck. */
  private static final Duration PATIENCE = Duration.ofSeconds(5);

  /** Where appends, claims and settlements go. */
  public enum Route {
    /** To the bucket, since the node has no peers or is the coordinator. */
    DIRECT,
    /** To the bucket, since no coordinator can be used. */
    FALLBACK,
    /** Nowhere for a moment, since a connection is expected. */
    WAITING,
    CONNECTED
  }

  /** An admitted connection. */
  public interface Link {
    void send(PeerMessage message);

    /** Gives the connection up, since the coordinator does not get its commits done. */
    void stalled(String reason);
  }

  private final Duration patience;
  private final Set<Runnable> watchers = new LinkedHashSet<>();
  private final Map<Long, CompletableFuture<Optional<PeerMessage.Reply>>> asked =
      new LinkedHashMap<>();
  private Route route = Route.DIRECT;
  private @Nullable Link link;
  private long connections;
  private long requests;

  public Uplink(Duration timeout) {
    this.patience = min(PATIENCE, timeout.dividedBy(3));
  }

  public Route route() {
    return route;
  }

  /** The longest that a call gives a coordinator, which leaves it time to go to the bucket. */
  public Duration patience() {
    return patience;
  }

  /** The number of the latest connection, from 1. */
  public long connection() {
    return connections;
  }

  public long newId() {
    return ++requests;
  }

  /** Runs a task whenever the route changes. */
  public void watch(Runnable watcher) {
    watchers.add(watcher);
  }

  public void unwatch(Runnable watcher) {
    watchers.remove(watcher);
  }

  /** Makes a request while connected. There is no reply if the connection ends first. */
  public CompletableFuture<Optional<PeerMessage.Reply>> ask(long id, PeerMessage request) {
    CompletableFuture<Optional<PeerMessage.Reply>> reply = new CompletableFuture<>();
    asked.put(id, reply);
    requireNonNull(link).send(request);
    return reply;
  }

  /** Says more about a request, unless it has ended. */
  public void follow(long id, PeerMessage message) {
    if (link != null && asked.containsKey(id)) {
      link.send(message);
    }
  }

  /** Ends the connection, unless this request has ended. */
  public void giveUpOn(long id) {
    if (asked.containsKey(id)) {
      giveUp("it left a request unanswered for " + Durations.format(patience));
    }
  }

  public void giveUp(String reason) {
    if (link != null) {
      link.stalled(reason);
    }
  }

  public void answer(PeerMessage.Reply reply) {
    Optional.ofNullable(asked.remove(reply.id()))
        .ifPresent(request -> request.complete(Optional.of(reply)));
  }

  public void connect(Link admitted) {
    link = admitted;
    connections++;
    route = Route.CONNECTED;
    List.copyOf(watchers).forEach(Runnable::run);
  }

  /** Takes any route but the connected one. */
  public void reroute(Route next) {
    if (route != next) {
      link = null;
      route = next;
      List<CompletableFuture<Optional<PeerMessage.Reply>>> unanswered = List.copyOf(asked.values());
      asked.clear();
      unanswered.forEach(request -> request.complete(Optional.empty()));
      List.copyOf(watchers).forEach(Runnable::run);
    }
  }
}
