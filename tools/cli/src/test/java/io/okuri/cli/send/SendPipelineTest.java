package io.okuri.cli.send;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import io.okuri.Message;
import io.okuri.MessageQueue;
import io.okuri.OkuriException;
import io.okuri.SendResult;
import io.okuri.StoreException;
import io.okuri.UnknownOutcomeException;
import io.okuri.cli.console.CallerEnvironment;
import io.okuri.cli.console.CommandFailure;
import io.okuri.cli.console.ExitCode;
import io.okuri.cli.console.ProgressLine;
import io.okuri.cli.console.StandardOutput;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.PipedInputStream;
import java.io.PipedOutputStream;
import java.io.UncheckedIOException;
import java.lang.reflect.Proxy;
import java.nio.file.Path;
import java.util.Map;
import java.util.OptionalLong;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.function.Function;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** What {@code send} says when the store fails part of the way through. */
@Timeout(60)
final class SendPipelineTest {
  private final OkuriException denied =
      new StoreException(StoreException.Kind.FORBIDDEN, "access denied");

  private final ByteArrayOutputStream printed = new ByteArrayOutputStream();
  private MessageDefaults defaults =
      new MessageDefaults(Message.of(""), /* fifo= */ false, /* hasFormat2= */ true);

  @Test
  void aFailedSendNamesItsLineAndLaterSendsThatLandedAreOwnedUpTo() {
    CommandFailure failure = send("a\n\nb\nc\nd\n", Map.of("b", denied, "d", denied), 4);

    assertThat(failure.exitCode()).isEqualTo(ExitCode.FAILURE);
    assertThat(failure)
        .hasMessageContaining("access denied")
        .hasMessageEndingWith(
            "1 message was sent before it; resume from line 3 with --from-line 3, which may repeat 1 message");
    assertThat(printed.toString(UTF_8)).hasLineCount(1);
  }

  @Test
  void anUnknownOutcomeAnywhereMakesTheWholeUnknown() {
    OkuriException unknown = new UnknownOutcomeException("no reply", null);

    CommandFailure failure = send("a\nb\n", Map.of("a", denied, "b", unknown), 2);

    assertThat(failure.exitCode()).isEqualTo(ExitCode.UNKNOWN_OUTCOME);
    assertThat(failure).hasMessageEndingWith("--from-line 1, which may repeat 1 message");
  }

  @Test
  void aGapInAGroupIsOwnedUpTo() {
    defaults =
        new MessageDefaults(
            Message.of("").withGroup("acme"), /* fifo= */ true, /* hasFormat2= */ true);

    assertThat(send("a\nb\nc\n", Map.of("b", denied), 3))
        .hasMessageContainingAll("a gap in 1 group ('acme')", "--from-line 2");
  }

  @Test
  void aGroupThatFailsFromOnePointOnHasNoGap() {
    defaults =
        new MessageDefaults(
            Message.of("").withGroup("acme"), /* fifo= */ true, /* hasFormat2= */ true);
    OkuriException unknown = new UnknownOutcomeException("no reply", null);

    assertThat(send("a\nb\nc\nd\n", Map.of("b", unknown, "c", unknown, "d", denied), 4))
        .hasMessageNotContaining("gap");
  }

  /** Sends from a pipe that stays open, to a queue that answers once it has {@code count} sends. */
  private CommandFailure send(String text, Map<String, OkuriException> failures, int count) {
    CountDownLatch unsent = new CountDownLatch(count);
    CompletableFuture<Void> commit = new CompletableFuture<>();
    Function<Message, CompletableFuture<SendResult>> sendAsync =
        message -> {
          OkuriException failure = failures.get(message.text());
          unsent.countDown();
          if (unsent.getCount() == 0) {
            commit.complete(null);
          }
          return commit.thenCompose(
              done ->
                  failure == null
                      ? CompletableFuture.completedFuture(
                          new SendResult(UUID.randomUUID(), false, OptionalLong.empty()))
                      : CompletableFuture.failedFuture(failure));
        };
    MessageQueue queue =
        (MessageQueue)
            Proxy.newProxyInstance(
                getClass().getClassLoader(),
                new Class<?>[] {MessageQueue.class},
                (self, method, args) ->
                    method.getName().equals("sendAsync")
                        ? sendAsync.apply((Message) args[0])
                        : null);

    try (PipedOutputStream keyboard = new PipedOutputStream();
        StandardOutput out = new StandardOutput(printed)) {
      InputStream in = new PipedInputStream(keyboard);
      keyboard.write(text.getBytes(UTF_8));
      CallerEnvironment caller =
          new CallerEnvironment(
              in, printed, System.err, Map.of(), Path.of("/"), /* terminal= */ false);
      MessageSource source = new LineSource(in, 1, new PlainLineFormat(defaults));
      SendPipeline pipeline =
          new SendPipeline(source, queue, out, new ProgressLine(caller, "sent", () -> 0));
      CommandFailure failure = catchThrowableOfType(CommandFailure.class, pipeline::run);
      out.flush();
      return failure;
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
