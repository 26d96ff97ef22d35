package io.okuri.cli.console;

import java.io.FileInputStream;
import java.io.FileNotFoundException;
import java.io.FilterInputStream;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.PrintStream;
import java.nio.file.Path;
import java.util.Map;

/**
 * The streams, variables and working directory that a command was started with.
 *
 * @param directory the working directory, as an absolute path
 * @param terminal whether a person is watching standard error
 */
public record CallerEnvironment(
    InputStream in,
    OutputStream out,
    PrintStream err,
    Map<String, String> env,
    Path directory,
    boolean terminal) {

  /** Whether logs and stack traces were asked for. */
  public boolean debugging() {
    return !env.getOrDefault("OKURI_DEBUG", "").isEmpty();
  }

  /** Writes one line to standard error, in place of any progress that is showing. */
  public void tell(String message) {
    err.println((terminal ? ProgressLine.ERASE : "") + "okuri: " + HumanText.oneLine(message));
  }

  /** Opens a file that the user named, where {@code -} is standard input. */
  public InputStream open(String name) {
    if (name.equals("-")) {
      return new FilterInputStream(in) {
        /** On some systems a close would wait for the thread that is still reading. */
        @Override
        public void close() {}
      };
    }
    try {
      // Unlike the streams of Files, this one also works on a pipe, such as <(command).
      return new FileInputStream(directory.resolve(name).toFile());
    } catch (FileNotFoundException e) {
      throw new CommandFailure("cannot read " + e.getMessage() + ". Check the path");
    }
  }
}
