package io.okuri.engine.value;

import io.okuri.QueueSettings;

/** The versions of the stored format. */
public final class Formats {
  /** It adds the manifest's sections, and all that needs them. */
  public static final int V2 = 2;

  public static final int NEWEST = V2;

  private Formats() {}

  public static boolean hasV2(QueueSettings settings) {
    return settings.format() >= V2;
  }
}
