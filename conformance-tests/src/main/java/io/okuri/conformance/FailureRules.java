package io.okuri.conformance;

import io.okuri.StoreException;
import io.okuri.spi.ReadResult;
import io.okuri.spi.StoredObject;
import io.okuri.spi.WriteResult;
import java.util.List;
import java.util.function.Supplier;

/** What a client says when it may not look, or has no bucket to look in. */
final class FailureRules {
  private static final String PRESENT = "present";
  private static final String ABSENT = "absent";

  private final RuleContext context;
  private final FailureHook hook;
  private final RetryingClient client;

  private FailureRules(RuleContext context, FailureHook hook, RetryingClient client) {
    this.context = context;
    this.hook = hook;
    this.client = client;
  }

  static void neverAbsent(RuleContext context, FailureHook hook) {
    StoredObject present = context.client(0).create(PRESENT);
    RetryingClient client = context.newClient(hook);
    try {
      FailureRules rules = new FailureRules(context, hook, client);
      rules.reads(present);
      rules.writes(present);
    } finally {
      client.store().close();
    }
  }

  private void reads(StoredObject present) {
    expectFailure(PRESENT, "a read", () -> unlessReadable(client.read(PRESENT)));
    expectFailure(ABSENT, "a read", () -> client.read(ABSENT));
    for (String key : List.of(PRESENT, ABSENT)) {
      expectFailure(key, "a conditional read", () -> client.readIfChanged(key, present.version()));
      expectFailure(key, "a read by range", () -> client.readRange(key, 0, SampleBodies.SMALL));
    }
    expectFailure("", "a listing", () -> client.keys("").size() + " keys");
  }

  /** A refusal would say that a condition is false, and a quiet delete that the key is gone. */
  private void writes(StoredObject present) {
    expectFailure(ConditionalWrite.create(ABSENT, SampleBodies.small()), new ReadResult.Absent());
    expectFailure(
        ConditionalWrite.replace(PRESENT, present.version(), SampleBodies.small()), present);
    expectFailure(
        PRESENT,
        "a delete",
        () -> {
          client.delete(List.of(PRESENT));
          return "no error";
        });
  }

  private ReadResult unlessReadable(ReadResult result) {
    if (result instanceof StoredObject) {
      throw new Inconclusive("what was given as " + hook + " can read the store's objects");
    }
    return result;
  }

  private void expectFailure(ConditionalWrite write, ReadResult before) {
    String key = write.key();
    client.awaitTurn(key);
    WriteResult result;
    try {
      result = client.sendNow(write);
    } catch (StoreException e) {
      context.expect(key, "a read after a write that threw", before, context.client(0).read(key));
      return;
    }
    // A server may hang up on a write that it turns away, so "unknown" is a truthful answer.
    if (!(result instanceof WriteResult.Unknown)) {
      throw context.violation(key, "a write by " + hook + " to fail", ReplyText.of(result));
    }
  }

  private void expectFailure(String key, String what, Supplier<Object> request) {
    Object reply;
    try {
      reply = request.get();
    } catch (StoreException e) {
      if (e.isRetryable()) {
        throw e; // The server has not been heard from, so nothing is shown.
      }
      if (e.kind() != hook.failure()) {
        context.note("%s fails as %s, not as %s".formatted(hook, e.kind(), hook.failure()));
      }
      return;
    }
    throw context.violation(key, what + " by " + hook + " to fail", ReplyText.of(reply));
  }
}
