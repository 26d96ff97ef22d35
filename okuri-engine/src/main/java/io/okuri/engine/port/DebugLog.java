package io.okuri.engine.port;

import java.util.function.Supplier;

/** Tells the story of each commit, for whoever has switched that on. */
@FunctionalInterface
public interface DebugLog {
  DebugLog NONE = line -> {};

  /** The line is made only if it is wanted. It holds no body and no secret. */
  void debug(Supplier<String> line);
}
