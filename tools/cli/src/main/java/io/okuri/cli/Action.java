package io.okuri.cli;

/** A command whose fields picocli has filled in. */
interface Action {
  /** Does the work. To return is to succeed. */
  void run(Context context);
}
