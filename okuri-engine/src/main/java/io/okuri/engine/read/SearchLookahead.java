package io.okuri.engine.read;

import java.util.function.BooleanSupplier;

/**
 * Lets a search run on past objects that are not loaded, so that they load side by side. It goes as
 * far ahead as it has already come: a short search reads nothing spare, and a long one is not slow.
 */
public final class SearchLookahead {
  private static final int FURTHEST = 16;

  private int hits;
  private int misses;

  /** Takes a step, and says whether to go on. */
  public boolean step(BooleanSupplier step) {
    try {
      boolean goOn = step.getAsBoolean();
      hits++;
      return goOn;
    } catch (LoadedObjectReader.NotLoaded e) {
      return ++misses <= Math.min(hits, FURTHEST);
    }
  }

  /** Whatever was found after a miss is void, so the search must start again. */
  public void finish() {
    if (misses > 0) {
      throw new LoadedObjectReader.NotLoaded();
    }
  }
}
