package io.okuri.engine.worker;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * A worker's concurrency, which the loops of its queues share. While several have work, each gets
 * calls in proportion to its weight.
 */
final class HandlerSlots {
  /** One queue's loop. */
  interface User {
    /** Starts a call if it has a task for one, and says whether it did. */
    boolean startCall();

    boolean hasTask();

    /** Whether a claim is on its way that is likely to bring it tasks. */
    boolean expectsTasks();

    /** How many calls it has running. */
    int calls();

    /** Hears that the number of free slots may have changed. */
    void slotsChanged();
  }

  private static final class Share {
    final User user;
    final int weight;

    /** How many calls it has had for each unit of its weight. The least goes next. */
    double served;

    Share(User user, int weight) {
      this.user = user;
      this.weight = weight;
    }

    boolean wantsSlot() {
      return user.hasTask() || user.expectsTasks();
    }
  }

  private final int concurrency;
  private final List<Share> shares = new ArrayList<>();

  /** No queue counts as having had less than this, so that none saves up turns while it is idle. */
  private double floor;

  HandlerSlots(int concurrency) {
    this.concurrency = concurrency;
  }

  void join(User user, int weight) {
    shares.add(new Share(user, weight));
  }

  boolean areShared() {
    return shares.size() > 1;
  }

  int free() {
    int free = concurrency;
    for (Share share : shares) {
      free -= share.user.calls();
    }
    return free;
  }

  /** The part of all the calls that a user can expect just now. */
  double partOf(User user) {
    int own = 0;
    int all = 0;
    for (Share share : shares) {
      own += share.user == user ? share.weight : 0;
      all += share.user == user || share.wantsSlot() ? share.weight : 0;
    }
    return (double) own / all;
  }

  /**
   * Starts calls in the free slots. A slot is kept for a queue whose turn it is and whose tasks are
   * on their way, or with slow handlers the weights would count for nothing.
   */
  void fill(User caller) {
    if (!areShared()) {
      while (free() > 0 && caller.startCall()) {
        // With one queue there is nothing to weigh.
      }
      return;
    }
    Map<Share, Integer> kept = new HashMap<>();
    for (int free = free(); free > 0; free--) {
      Share next = null;
      for (Share share : shares) {
        share.served = Math.max(share.served, floor);
        if (share.wantsSlot() && (next == null || turnOf(share, kept) < turnOf(next, kept))) {
          next = share;
        }
      }
      if (next == null) {
        break;
      } else if (next.user.startCall()) {
        next.served += 1.0 / next.weight;
      } else {
        kept.merge(next, 1, Integer::sum);
      }
      floor =
          shares.stream()
                  .filter(Share::wantsSlot)
                  .mapToDouble(share -> share.served)
                  .min()
                  .orElse(next.served)
              - 1;
    }
    shares.stream()
        .filter(share -> share.user != caller)
        .forEach(share -> share.user.slotsChanged());
  }

  private static double turnOf(Share share, Map<Share, Integer> kept) {
    return share.served + (1.0 + kept.getOrDefault(share, 0)) / share.weight;
  }
}
