package io.okuri.engine.wire;

import io.okuri.QueueName;
import io.okuri.engine.transition.ClaimGrant;
import io.okuri.engine.transition.ClaimRequest;
import io.okuri.engine.value.Bytes;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.UUID;

/**
 * One frame between a node and its coordinator. A node says {@link Hello}, answers the {@link
 * Challenge} through the bucket, and once {@link Welcome} makes requests, each of which has one
 * {@link Reply}. {@link Hello} and {@link Declined} are the same in every version.
 */
public sealed interface PeerMessage {
  /** Nodes that differ in this do not work together, and write directly. */
  int VERSION = 1;

  /** The coordinator's one answer to the request with this id. */
  sealed interface Reply extends PeerMessage {
    long id();
  }

  /** Opens a connection. The secret shows that the node can at least read the bucket. */
  record Hello(int version, UUID secret) implements PeerMessage {}

  /**
   * Refuses a request, or with id 0 the node. Unless {@code unknown}, this copy is never applied.
   */
  record Declined(@Override long id, boolean unknown, String reason) implements Reply {}

  /** Asks the node to create the object that this names. */
  record Challenge(UUID proof, Instant clock) implements PeerMessage {}

  record Proved() implements PeerMessage {}

  record Welcome() implements PeerMessage {}

  /** The coordinator has left office, and serves on only until its nodes have found a successor. */
  record Resigned() implements PeerMessage {}

  record Ping(Instant clock) implements PeerMessage {}

  record Pong(Instant pingClock, Instant clock) implements PeerMessage {}

  /**
   * Asks for a forward to be committed, after {@code linger} at the latest. One with no operations
   * asks only for news, which if it has a linger may be no older than that.
   */
  record Commit(long id, QueueName queue, int shard, long lineage, Duration linger, Forward forward)
      implements PeerMessage {}

  /** The forward has been decided in the bucket. See {@link ApplyOnce} for an empty outcome. */
  record Committed(@Override long id, ShardNews news, Optional<Bytes> outcome) implements Reply {}

  /** Stands until it is granted something, its wait ends, or it is cancelled. */
  record Receive(
      long id,
      QueueName queue,
      long incarnation,
      List<Long> lineages,
      Duration waitTime,
      ClaimRequest request)
      implements PeerMessage {}

  /** Replaces what a standing receive asks for. */
  record Amend(long id, ClaimRequest request) implements PeerMessage {}

  record Cancel(long id) implements PeerMessage {}

  /**
   * Claims that are committed. On one connection, a shard's come in the order of their tokens.
   *
   * @param bytes about how much there is to read
   * @param records of each grant's positions in turn, or none if the node is to read them itself
   */
  record Granted(
      @Override long id,
      int shard,
      ShardNews news,
      List<ClaimGrant> grants,
      long bytes,
      List<Bytes> records)
      implements Reply {
    public Granted withRecords(List<Bytes> read) {
      return new Granted(id, shard, news, grants, bytes, read);
    }
  }

  /** The receive has ended with nothing. */
  record Empty(@Override long id) implements Reply {}
}
