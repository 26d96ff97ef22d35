package io.okuri.simulation.world;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import io.okuri.DamagedObjectException;
import io.okuri.DeadLetter;
import io.okuri.Delivery;
import io.okuri.Message;
import io.okuri.OkuriException;
import io.okuri.QueueSettings;
import io.okuri.QueueStats;
import io.okuri.QueuedMessage;
import io.okuri.SendResult;
import io.okuri.Settlement;
import io.okuri.StoreException;
import io.okuri.UnknownOutcomeException;
import io.okuri.UnsafeStoreException;
import io.okuri.engine.value.Bytes;
import io.okuri.simulation.check.DeliveredMessage;
import io.okuri.simulation.check.Reply;
import io.okuri.simulation.check.Request;
import io.okuri.simulation.check.Totals;
import java.time.Duration;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Puts what the API takes and gives into the checker's terms. */
public final class CallTranslator {
  private CallTranslator() {}

  /** A message that begins with its label, and is padded to about {@code size} bytes. */
  public static Message labelled(String label, int size) {
    return Message.of(label + " " + ".".repeat(size));
  }

  /**
   * The send of a {@link #labelled} message, which is to stay hidden for at least {@code delay}.
   */
  public static Request.Send sending(Message message, Duration delay) {
    String text = message.text();
    return new Request.Send(
        labelOf(text),
        Objects.hash(text, message.attributes(), message.tenant(), message.priority()),
        message.group().orElse(null),
        message.tenant().orElse(null),
        message.dedupKey().orElse(null),
        delay,
        message.expireAfter().orElse(null));
  }

  /** As {@link Reply.Found} describes it, and as long as its message. */
  static Bytes resultOf(QueuedMessage message) {
    return Bytes.wrap(
        message.text().replaceFirst(" ", "/" + message.attempt() + " ").getBytes(UTF_8));
  }

  public static Reply sent(SendResult result) {
    return new Reply.Sent(result.id(), result.repeat(), boxed(result.sequence()));
  }

  public static Reply received(List<? extends Delivery> messages) {
    return new Reply.Received(
        messages.stream().map(m -> delivered(m, m.receipt().value())).toList());
  }

  public static Request.Job job(long worker, long batch, QueuedMessage message) {
    return new Request.Job(worker, batch, delivered(message, null));
  }

  public static Reply settled(List<Settlement> results) {
    return new Reply.Settled(results.stream().map(Settlement.APPLIED::equals).toList());
  }

  static Reply described(QueueSettings settings) {
    return new Reply.Described(settings.format(), null);
  }

  /** Totals are there in format 2 and only then, so they tell the format too. */
  static Reply described(QueueStats stats) {
    return stats
        .totals()
        .map(
            t ->
                new Reply.Described(
                    2, new Totals(t.sent(), t.acked(), t.failedAttempts(), t.deadLettered())))
        .orElseGet(() -> new Reply.Described(1, null));
  }

  public static Reply failed(RuntimeException failure) {
    return failure instanceof UnknownOutcomeException
        ? new Reply.Unknown("" + failure.getMessage())
        : new Reply.Failed(failure.toString());
  }

  /** What is wrong with a failure, if no fault of a sound store should have led to it. */
  public static Optional<String> suspicion(Throwable failure) {
    for (Throwable cause = failure; cause != null; cause = cause.getCause()) {
      // A refusal to read an object is reported as damage, with the store's answer as its cause.
      if ((cause instanceof DamagedObjectException && cause.getCause() == null)
          || cause instanceof UnsafeStoreException
          || !(cause instanceof OkuriException)) {
        StackTraceElement[] stack = cause.getStackTrace();
        return Optional.of(
            cause + Stream.of(stack).limit(8).map(frame -> "\n    at " + frame).collect(joining()));
      }
      if (cause instanceof StoreException) {
        break; // Beneath it is whatever the SDK threw.
      }
    }
    return Optional.empty();
  }

  private static DeliveredMessage delivered(QueuedMessage message, @Nullable String receipt) {
    String text = message.text();
    return new DeliveredMessage(
        labelOf(text),
        Objects.hash(text, message.attributes(), message.tenant(), message.priority()),
        message.id(),
        message.sentAt(),
        message.attempt(),
        receipt,
        message.group().orElse(null),
        boxed(message.sequence()),
        message.deadLetter().map(DeadLetter::attempts).orElse(null));
  }

  static String labelOf(String text) {
    return text.substring(0, Math.max(0, text.indexOf(' ')));
  }

  private static @Nullable Long boxed(OptionalLong number) {
    return number.isPresent() ? number.getAsLong() : null;
  }
}
