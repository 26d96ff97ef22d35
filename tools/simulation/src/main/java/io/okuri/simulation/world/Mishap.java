package io.okuri.simulation.world;

/** What can happen to one request. */
enum Mishap {
  REQUEST_LOST,
  REPLY_LOST,
  /** It times out, and lands long afterwards. */
  LANDS_LATE,
  /** It lands, a client below the adapter sends it again, and the caller gets that answer. */
  SENT_TWICE,
  /** A write is refused though its condition holds, as with a 409. */
  REFUSED_IN_A_RACE,
  /** 429. */
  THROTTLED,
  /** 503. */
  UNAVAILABLE,
  /** 403, as while credentials rotate. */
  FORBIDDEN,
  SLOW_REQUEST,
  SLOW_REPLY,
  /** It lands, and not even an error comes back. */
  SILENCE,
  /** Its node stops just before it leaves, and goes on later as if nothing had happened. */
  PAUSE,
  CRASH_BEFORE,
  CRASH_AFTER;

  boolean isCrash() {
    return this == CRASH_BEFORE || this == CRASH_AFTER;
  }
}
