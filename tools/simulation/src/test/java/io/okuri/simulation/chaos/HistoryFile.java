package io.okuri.simulation.chaos;

import io.okuri.simulation.check.Event;
import io.okuri.simulation.check.QueueIncarnation;
import io.okuri.simulation.check.Reply;
import io.okuri.simulation.check.Request;
import io.okuri.simulation.world.CallTranslator;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.ObjectInputStream;
import java.io.ObjectOutputStream;
import java.io.ObjectStreamException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Function;
import java.util.function.LongFunction;
import java.util.function.Supplier;

/**
 * One process's events, in a file that is whole up to the instant at which it is killed. Times come
 * from the operating system's monotonic clock, which the processes of one machine share.
 */
final class HistoryFile implements AutoCloseable {
  private final ObjectOutputStream out;
  private final long origin;
  private final AtomicLong calls;

  /** Processes have different numbers, and the same {@code origin}. */
  HistoryFile(Path file, int process, long origin) throws IOException {
    this.out = new ObjectOutputStream(new BufferedOutputStream(Files.newOutputStream(file)));
    this.origin = origin;
    this.calls = new AtomicLong((long) process << Integer.SIZE);
    out.flush();
  }

  /** Leaves out a last event that is still being written, or never will be. */
  static List<Event> read(Path file) throws IOException {
    List<Event> events = new ArrayList<>();
    try (ObjectInputStream in =
        new ObjectInputStream(new BufferedInputStream(Files.newInputStream(file)))) {
      while (true) {
        events.add((Event) in.readObject());
      }
    } catch (EOFException | ObjectStreamException | ClassNotFoundException end) {
      return events;
    }
  }

  long began(String client, QueueIncarnation place, Request request) {
    long call = calls.incrementAndGet();
    add(at -> new Event.Began(at, call, client, place, request));
    return call;
  }

  void ended(long call, Reply reply) {
    add(at -> new Event.Ended(at, call, reply));
  }

  void failed(long call, RuntimeException failure) {
    ended(call, CallTranslator.failed(failure));
    examine(failure);
  }

  void examine(Throwable failure) {
    CallTranslator.suspicion(failure).ifPresent(what -> add(at -> new Event.Alarm(at, what)));
  }

  /** Makes a call, and gives its result unless it failed. */
  <T> Optional<T> call(
      String client,
      QueueIncarnation place,
      Request request,
      Supplier<T> operation,
      Function<T, Reply> reply) {
    long call = began(client, place, request);
    try {
      T result = operation.get();
      ended(call, reply.apply(result));
      return Optional.of(result);
    } catch (RuntimeException failure) {
      failed(call, failure);
      return Optional.empty();
    }
  }

  synchronized void add(LongFunction<Event> stamped) {
    try {
      out.writeObject(stamped.apply(System.nanoTime() - origin));
      out.flush();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  @Override
  public void close() throws IOException {
    out.close();
  }
}
