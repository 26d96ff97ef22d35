package io.okuri.cli.work;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.okuri.Job;
import io.okuri.PermanentFailureException;
import io.okuri.QueuedMessage;
import io.okuri.Schedule;
import io.okuri.cli.command.FleetFlags;
import io.okuri.cli.console.CommandFailure;
import io.okuri.cli.console.JsonWriter;
import java.io.ByteArrayOutputStream;
import java.io.File;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/** The command that {@code work} runs, and how it is told about a message. */
record JobProgram(List<String> command, Path directory) {
  /** Linux refuses to start a process with a variable of 128 KiB, name and all. */
  private static final int MAX_VARIABLE_BYTES = (128 << 10) - 32;

  /** Looks for the program now, so that a misspelt one does not wait for a first message. */
  static JobProgram find(List<String> command, Path directory) {
    JobProgram program = new JobProgram(List.copyOf(command), directory);
    String name = command.get(0);
    String path = System.getenv("PATH");
    if (name.contains("/")) {
      if (!isRunnable(directory.resolve(name))) {
        throw program.cannotStart("it is not an executable file. Check its path and its mode");
      }
    } else if (path != null
        && File.separatorChar == '/' // Windows has other rules.
        && Stream.of(path.split(":", -1))
            .noneMatch(entry -> isRunnable(directory.resolve(entry).resolve(name)))) {
      throw program.cannotStart(
          name.contains(" ")
              ? "no shell reads the command. Pass its words apart, or use sh -c '...'"
              : "it is not on the PATH. For a file in this directory, put ./ before it");
    }
    return program;
  }

  /**
   * The command for a message, ready to start.
   *
   * @throws PermanentFailureException if it is the message that no process could be started with
   */
  ProcessBuilder commandFor(Job message) {
    ProcessBuilder builder = new ProcessBuilder(command).directory(directory.toFile());
    Map<String, String> env = builder.environment();
    FleetFlags.stopListening(env);
    env.put("OKURI_MESSAGE_ID", message.id().toString());
    env.put("OKURI_ATTEMPT", Integer.toString(message.attempt()));
    env.put("OKURI_LAST_ATTEMPT", Boolean.toString(message.isLastAttempt()));
    env.put("OKURI_QUEUE", message.queue().value());
    env.put("OKURI_GROUP", withoutNul("group", message.group()));
    env.put("OKURI_TENANT", withoutNul("tenant", message.tenant()));
    env.put("OKURI_PRIORITY", Integer.toString(message.priority()));
    env.put("OKURI_SCHEDULE", scheduleOf(message));
    env.put("OKURI_SCHEDULED_FOR", message.scheduledFor().map(Instant::toString).orElse(""));
    env.put("OKURI_ATTRIBUTES", attributes(message));
    return builder;
  }

  /** Names the program by its first word alone, since the rest may hold a secret. */
  CommandFailure cannotStart(String reason) {
    return new CommandFailure("cannot start '" + command.get(0).split(" ", 2)[0] + "': " + reason);
  }

  private static String withoutNul(String what, Optional<String> key) {
    String text = key.orElse("");
    if (text.contains("\0")) {
      throw new PermanentFailureException(
          "its %s has a NUL, which OKURI_%s cannot hold"
              .formatted(what, what.toUpperCase(Locale.ROOT)));
    }
    return text;
  }

  /** Any sender can set the attribute, but no schedule's name has a NUL. */
  private static String scheduleOf(QueuedMessage message) {
    String name = message.attributes().getOrDefault(Schedule.NAME_ATTRIBUTE, "");
    return name.contains("\0") ? "" : name;
  }

  private static String attributes(QueuedMessage message) {
    ByteArrayOutputStream json = new ByteArrayOutputStream();
    new JsonWriter(json).line(message.attributes());
    if (json.size() > MAX_VARIABLE_BYTES) {
      throw new PermanentFailureException(
          "its attributes take 128 KiB or more as JSON, which OKURI_ATTRIBUTES cannot hold");
    }
    return json.toString(UTF_8).stripTrailing();
  }

  private static boolean isRunnable(Path path) {
    return path.toFile().isFile() && path.toFile().canExecute();
  }
}
