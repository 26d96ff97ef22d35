package io.okuri.engine.read;

import io.okuri.engine.hold.Hold;
import java.time.Instant;
import java.util.Collection;
import java.util.HashSet;
import java.util.Set;

/**
 * Finds the holds that no claim may take: hidden, renewed by a lease that lists them, or leaving.
 */
public final class LiveHolds {
  private LiveHolds() {}

  public static Set<Hold> among(
      Collection<Hold> holds, int format, Instant now, LoadedObjectReader reader) {
    Set<Hold> live = new HashSet<>();
    LoadedObjectReader.forEach(
        holds,
        hold -> {
          if (isLive(hold, format, now, reader)) {
            live.add(hold);
          }
        });
    return live;
  }

  private static boolean isLive(Hold hold, int format, Instant now, LoadedObjectReader reader) {
    return hold.isLeaving()
        || hold.hidden().contains(now)
        || hold.lease()
            .filter(lease -> reader.renews(lease, hold.status().token(), now, format))
            .isPresent();
  }
}
