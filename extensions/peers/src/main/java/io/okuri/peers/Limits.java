package io.okuri.peers;

import static java.time.Duration.ofSeconds;

import java.time.Duration;

/**
 * What other nodes may take of this one. A stranger is an accepted connection that is not yet
 * trusted.
 *
 * @param strangers how many there may be at once
 * @param handshake how long a stranger may take to set TLS up
 * @param admission how long a connection may stay a stranger
 * @param frame how long a frame may take to arrive, once it has begun
 * @param closing how long a closed connection's last frames may take to leave
 */
record Limits(
    int strangers, Duration handshake, Duration admission, Duration frame, Duration closing) {
  static final Limits STANDARD =
      new Limits(1024, ofSeconds(5), ofSeconds(15), ofSeconds(10), ofSeconds(1));

  /** All that a stranger may send, with its handshake. */
  static final int STRANGER_BYTES = 64 << 10;

  /** Reading pauses while this much waits for the node's loop. */
  static final int READ_AHEAD_BYTES = 64 << 10;

  /** A connection is closed rather than let more than this wait to leave. */
  static final int UNSENT_BYTES = 32 << 20;

  /** What a waiting frame counts for, so that a flood of empty ones is bounded too. */
  static int weightOf(byte[] frame) {
    return frame.length + 128;
  }
}
