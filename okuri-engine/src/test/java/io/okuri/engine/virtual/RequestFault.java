package io.okuri.engine.virtual;

/** What can go wrong with one request to the store. */
public enum RequestFault {
  /** It never lands, and the caller cannot tell. */
  REQUEST_LOST,
  /** It lands, and the caller cannot tell. */
  REPLY_LOST,
  /** It times out at once, and lands after the stall. */
  LANDS_LATE,
  /** It lands, a client below the adapter sends it again, and the caller gets the second answer. */
  REFUSED_BY_ITS_OWN_ECHO,
  /** A write is refused though its condition holds, as with a 409. */
  REFUSED_IN_A_RACE,
  /** 429. */
  THROTTLED,
  /** 503. */
  UNAVAILABLE,
  /** 403, as while credentials rotate. */
  FORBIDDEN,
  /** It lands after the stall. */
  REQUEST_HELD,
  /** It lands, and the reply comes after the stall. */
  REPLY_HELD,
  /** It lands, and not even an error comes back. */
  SILENCE,
  /** Its process stops just before it leaves, and goes on after the stall. */
  PAUSE,
  /** Its process dies, and it never leaves. */
  CRASH_BEFORE,
  /** Its process dies, and it lands after the stall. */
  CRASH_AFTER;

  public boolean isCrash() {
    return this == CRASH_BEFORE || this == CRASH_AFTER;
  }
}
