package io.okuri.conformance;

import io.okuri.Durations;
import io.okuri.StoreException;
import io.okuri.spi.ConditionalObjectStore;
import io.okuri.spi.StoreDescription;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Consumer;

/** The clients, the threads and the prefix that the rules of one run share. */
final class CertificationRun implements AutoCloseable {
  private static final int CLIENTS = 8;
  private static final int SWEEPS = 5;

  /** Longer than any adapter's default deadline, and than the longest write interval. */
  private static final Duration PATIENCE = Duration.ofMinutes(6);

  private final ClientFactories factories;
  private final Duration patience;
  private final List<ConditionalObjectStore> stores = new ArrayList<>();
  private final RunThreads threads = new RunThreads();
  private final String prefix = "certify-" + UUID.randomUUID().toString().substring(24) + "/";
  private int experiments;

  private CertificationRun(ClientFactories factories, Duration patience) {
    this.factories = factories;
    this.patience = patience;
  }

  static CertificationRun open(ClientFactories factories) {
    return open(factories, PATIENCE);
  }

  /** Opens the clients, and throws if they cannot list: the run could then not clean up. */
  static CertificationRun open(ClientFactories factories, Duration patience) {
    CertificationRun certification = new CertificationRun(factories, patience);
    try {
      while (certification.stores.size() < CLIENTS) {
        certification.stores.add(factories.open());
      }
      Retries.of(() -> certification.stores.get(0).list(certification.prefix, null));
      return certification;
    } catch (RuntimeException | Error e) {
      certification.close();
      throw e;
    }
  }

  /** What the store says of itself. If it fails to, its rule has the details. */
  StoreDescription description() {
    try {
      return context(prefix).client(0).describe();
    } catch (Violation | Inconclusive | StoreException e) {
      return new StoreDescription("an unknown server", Optional.empty(), List.of(), List.of());
    }
  }

  Verdict run(RuleCheck check) {
    RuleContext context = context(prefix + ++experiments + "/");
    Outcome outcome = perform(check.experiment(), context);
    return new Verdict(check.rule(), outcome, context.notes());
  }

  /** Deletes all that the rules wrote, even after an interrupt, or says why it could not. */
  Optional<String> cleanUp() {
    boolean interrupted = Thread.interrupted();
    try {
      Outcome outcome = perform(CertificationRun::sweep, context(prefix));
      if (Thread.interrupted()) {
        interrupted = true;
        outcome = perform(CertificationRun::sweep, context(prefix));
      }
      String remain = "objects may remain under " + prefix + ": ";
      if (outcome instanceof Outcome.Failed failed) {
        return Optional.of(remain + failed.seen());
      }
      return outcome instanceof Outcome.NotRun notRun
          ? Optional.of(remain + notRun.cause())
          : Optional.empty();
    } finally {
      if (interrupted) {
        Thread.currentThread().interrupt();
      }
    }
  }

  @Override
  public void close() {
    threads.close();
    for (ConditionalObjectStore store : stores) {
      try {
        store.close();
      } catch (RuntimeException e) {
        // Closing has a rule of its own, and the other clients must still be closed.
      }
    }
  }

  private RuleContext context(String scope) {
    return new RuleContext(stores, factories, scope, threads);
  }

  private Outcome perform(Consumer<RuleContext> experiment, RuleContext context) {
    try {
      if (threads.supervise(
          () -> experiment.accept(context),
          () -> context.trace().silence().compareTo(patience) > 0)) {
        return new Outcome.Passed();
      }
      return context
          .violation("every request to end", "no reply for " + Durations.format(patience))
          .failure();
    } catch (Violation violation) {
      return violation.failure();
    } catch (StoreException e) {
      return e.kind() == StoreException.Kind.REJECTED
          ? context.violation("a legal request to be served", ReplyText.of(e)).failure()
          : new Outcome.NotRun(ReplyText.of(e));
    } catch (Inconclusive e) {
      return new Outcome.NotRun(String.valueOf(e.getMessage()));
    }
  }

  /** Lists more than once, since a store that fails the rules may hide some keys at first. */
  private static void sweep(RuleContext context) {
    RetryingClient client = context.client(0);
    WritePacer.sleep(client.store().limits().writeInterval());
    List<String> keys = client.keys("");
    for (int sweeps = 0; sweeps < SWEEPS && !keys.isEmpty(); sweeps++) {
      client.delete(keys);
      keys = client.keys("");
    }
    if (!keys.isEmpty()) {
      throw new Inconclusive(keys.size() + " are still listed after being deleted");
    }
  }
}
