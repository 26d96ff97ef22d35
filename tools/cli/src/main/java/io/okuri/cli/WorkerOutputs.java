package io.okuri.cli;

import java.io.IOException;
import java.lang.ProcessBuilder.Redirect;
import java.util.function.Consumer;

/** The worker's standard output and error, which all of its commands share. */
final class WorkerOutputs {
  private final Shell shell;
  private final Consumer<Failure> onFailure;
  private final boolean terminal;

  WorkerOutputs(Shell shell, Consumer<Failure> onFailure) {
    this.shell = shell;
    this.onFailure = onFailure;
    this.terminal = shell.terminal() && outIsTerminal();
  }

  /** Commands write to a terminal themselves, so that they keep their colours and line buffers. */
  Redirect commandOutput() {
    return terminal ? Redirect.INHERIT : Redirect.PIPE;
  }

  /** A {@link Relay.Sink}. */
  synchronized boolean writeOut(byte[] bytes, int count) {
    try {
      shell.out().write(bytes, 0, count);
      return true;
    } catch (IOException e) {
      onFailure.accept(
          Output.failure(e).and("The messages whose output was lost spent no attempt"));
      return false;
    }
  }

  /** A {@link Relay.Sink}. */
  boolean writeErr(byte[] bytes, int count) {
    shell.err().write(bytes, 0, count);
    return checkErr();
  }

  void tell(String message) {
    shell.tell(message);
    checkErr();
  }

  private boolean checkErr() {
    boolean failed = shell.err().checkError();
    if (failed) {
      onFailure.accept(new Failure("cannot write to standard error"));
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
