package io.okuri.engine.port;

/**
 * Where a failure goes that no future can carry, since it happened while one was being completed.
 * Some operation will now never end, so the loop's owner must hear of it.
 */
final class UncaughtErrors {
  private UncaughtErrors() {}

  static void report(Throwable failure) {
    Thread.currentThread()
        .getUncaughtExceptionHandler()
        .uncaughtException(Thread.currentThread(), failure);
  }
}
