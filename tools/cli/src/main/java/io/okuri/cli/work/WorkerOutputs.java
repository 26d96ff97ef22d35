package io.okuri.cli.work;

import io.okuri.cli.console.CallerEnvironment;
import io.okuri.cli.console.CommandFailure;
import io.okuri.cli.console.StandardOutput;
import java.io.IOException;
import java.lang.ProcessBuilder.Redirect;
import java.util.function.Consumer;

/** The worker's standard output and error, which all of its commands share. */
final class WorkerOutputs {
  private final CallerEnvironment caller;
  private final Consumer<CommandFailure> onFailure;
  private final boolean terminal;

  WorkerOutputs(CallerEnvironment caller, Consumer<CommandFailure> onFailure) {
    this.caller = caller;
    this.onFailure = onFailure;
    this.terminal = caller.terminal() && outIsTerminal();
  }

  /** Commands write to a terminal themselves, so that they keep their colours and line buffers. */
  Redirect commandOutput() {
    return terminal ? Redirect.INHERIT : Redirect.PIPE;
  }

  /** A {@link OutputCopier.Sink}. */
  synchronized boolean writeOut(byte[] bytes, int count) {
    try {
      caller.out().write(bytes, 0, count);
      return true;
    } catch (IOException e) {
      onFailure.accept(
          StandardOutput.failure(e).and("The messages whose output was lost spent no attempt"));
      return false;
    }
  }

  /** A {@link OutputCopier.Sink}. */
  boolean writeErr(byte[] bytes, int count) {
    caller.err().write(bytes, 0, count);
    return checkErr();
  }

  void tell(String message) {
    caller.tell(message);
    checkErr();
  }

  private boolean checkErr() {
    boolean failed = caller.err().checkError();
    if (failed) {
      onFailure.accept(new CommandFailure("cannot write to standard error"));
    }
    return !failed;
  }

  /** Java 17 can ask this only of standard input and output together. */
  private static boolean outIsTerminal() {
    try {
      ProcessBuilder test = new ProcessBuilder("test", "-t", "1").redirectOutput(Redirect.INHERIT);
      return test.start().onExit().join().exitValue() == 0;
    } catch (IOException e) {
      return false;
    }
  }
}
