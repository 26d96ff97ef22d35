package io.okuri.conformance;

import static java.util.Objects.requireNonNull;

import io.okuri.spi.ConditionalObjectStore;
import io.okuri.spi.StoreDescription;
import io.okuri.spi.StoreException;
import java.time.Duration;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * Runs the rules against a store, without JUnit. Immutable.
 *
 * <pre>{@code
 * Report report = Certifier.of(() -> Stores.open("s3://jobs/prod")).run(System.out::println);
 * }</pre>
 *
 * <p>A run writes only under a new prefix, {@code certify-RANDOM/}, and deletes what it wrote. It
 * is safe beside live queues.
 */
public final class Certifier {
  private static final Duration MAX_SOAK = Duration.ofDays(30);

  private final Supplier<? extends ConditionalObjectStore> clients;
  private final List<Check> checks;
  private final Duration soak;

  private Certifier(
      Supplier<? extends ConditionalObjectStore> clients, List<Check> checks, Duration soak) {
    this.clients = clients;
    this.checks = checks;
    this.soak = soak;
  }

  /**
   * Runs every rule once.
   *
   * @param clients opens a separate client of one bucket and prefix at each call. A run closes them
   */
  public static Certifier of(Supplier<? extends ConditionalObjectStore> clients) {
    return new Certifier(requireNonNull(clients), Rulebook.CHECKS, Duration.ZERO);
  }

  /** Every rule, in order of number. */
  public static List<Rule> rules() {
    return Rulebook.CHECKS.stream().map(Check::rule).toList();
  }

  /**
   * Runs only one rule, which can give no certificate.
   *
   * @throws IllegalArgumentException if there is no such rule
   */
  public Certifier onlyRule(int number) {
    if (number < 1 || number > Rulebook.CHECKS.size()) {
      throw new IllegalArgumentException(
          "there is no rule %d: the rules are 1 to %d".formatted(number, Rulebook.CHECKS.size()));
    }
    return new Certifier(clients, List.of(Rulebook.CHECKS.get(number - 1)), soak);
  }

  /**
   * Starts pass after pass over the rules until this much time has gone, or a pass has not gone
   * well. A race that a server seldom loses needs many tries.
   *
   * @throws IllegalArgumentException unless it is from zero to 30 days
   */
  public Certifier withSoak(Duration soak) {
    if (soak.isNegative() || soak.compareTo(MAX_SOAK) > 0) {
      throw new IllegalArgumentException("a soak lasts from 0s to 30d");
    }
    return new Certifier(clients, checks, soak);
  }

  /**
   * Runs the rules. A rule that fails does not stop the others, but one that cannot be run does. So
   * does an interrupt: the run then cleans up, and returns with the thread's flag still set.
   *
   * @param progress hears each verdict of each pass, on the calling thread
   * @throws StoreException if the store cannot be listed at all. Nothing has then been written
   */
  public Report run(Consumer<? super Verdict> progress) {
    Instant startedAt = Instant.now();
    long start = System.nanoTime();
    Map<Rule, Verdict> verdicts = new LinkedHashMap<>();
    rules()
        .forEach(
            rule ->
                verdicts.put(
                    rule, new Verdict(rule, new Outcome.NotRun(skipped(rule)), List.of())));

    try (Session session = Session.open(clients)) {
      StoreDescription description = session.description();
      int passes = 0;
      boolean again = true;
      Optional<String> leftovers = Optional.empty();
      while (again) {
        passes++;
        boolean passed =
            pass(
                session,
                verdict -> {
                  verdicts.merge(verdict.rule(), verdict, Certifier::latestWithAllNotes);
                  progress.accept(verdict);
                });
        leftovers = session.cleanUp();
        again = passed && leftovers.isEmpty() && System.nanoTime() - start < soak.toNanos();
      }
      return new Report(
          description.server(),
          startedAt,
          Duration.ofNanos(System.nanoTime() - start),
          passes,
          List.copyOf(verdicts.values()),
          Stream.concat(description.caveats().stream(), Rulebook.CAVEATS.stream()).toList(),
          leftovers);
    }
  }

  private boolean pass(Session session, Consumer<Verdict> verdicts) {
    boolean passed = true;
    for (Check check : checks) {
      Verdict verdict = session.run(check);
      verdicts.accept(verdict);
      if (verdict.outcome() instanceof Outcome.NotRun) {
        return false;
      }
      passed &= verdict.passed();
    }
    return passed;
  }

  private String skipped(Rule rule) {
    boolean chosen = checks.stream().anyMatch(check -> check.rule().equals(rule));
    return chosen ? "the run ended before it" : "another rule was chosen";
  }

  private static Verdict latestWithAllNotes(Verdict earlier, Verdict latest) {
    List<String> notes =
        Stream.concat(earlier.notes().stream(), latest.notes().stream()).distinct().toList();
    return new Verdict(latest.rule(), latest.outcome(), notes);
  }
}
