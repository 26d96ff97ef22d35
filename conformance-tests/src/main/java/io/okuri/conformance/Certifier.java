package io.okuri.conformance;

import io.okuri.StoreException;
import io.okuri.spi.ConditionalObjectStore;
import io.okuri.spi.StoreDescription;
import java.net.URI;
import java.time.Duration;
import java.time.Instant;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Function;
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

  private final ClientFactories factories;
  private final Optional<RuleCheck> only;
  private final Duration soak;

  private Certifier(ClientFactories factories, Optional<RuleCheck> only, Duration soak) {
    this.factories = factories;
    this.only = only;
    this.soak = soak;
  }

  /**
   * Runs every required rule once.
   *
   * @param clients opens a separate client of one bucket and prefix at each call. A run closes them
   */
  public static Certifier of(Supplier<? extends ConditionalObjectStore> clients) {
    return new Certifier(ClientFactories.of(clients), Optional.empty(), Duration.ZERO);
  }

  /**
   * Also checks that being denied is never reported as an absent key. Without this, that is a
   * caveat on the certificate.
   *
   * @param denied opens a client of the same bucket and prefix that may not read, list, write or
   *     delete. A run closes it
   */
  public Certifier withDeniedClient(Supplier<? extends ConditionalObjectStore> denied) {
    return new Certifier(factories.with(FailureHook.DENIED, denied), only, soak);
  }

  /**
   * Also checks that a missing bucket is never reported as an absent key. Without this, that is a
   * caveat on the certificate.
   *
   * @param astray opens a client, with good credentials, of a bucket that the server does not have.
   *     A run closes it
   */
  public Certifier withClientOfMissingBucket(Supplier<? extends ConditionalObjectStore> astray) {
    return new Certifier(factories.with(FailureHook.MISSING_BUCKET, astray), only, soak);
  }

  /**
   * Also checks that a write which lost its reply is not misreported, behind a TCP proxy that the
   * run starts on 127.0.0.1. Without this, or if a client cannot list through the proxy, that is a
   * caveat on the certificate.
   *
   * @param endpoint the server's, as {@code scheme://host:port}. It may have a path
   * @param through opens a client of the same bucket and prefix, given that endpoint with the
   *     proxy's host and port. A run closes it
   * @throws IllegalArgumentException if the endpoint has no host or no port
   */
  public Certifier withProxiedClient(
      URI endpoint, Function<URI, ? extends ConditionalObjectStore> through) {
    return new Certifier(
        factories.with(Optional.of(new ProxiedClients(endpoint, through))), only, soak);
  }

  /** Every rule, required or not, in order of number. */
  public static List<Rule> rules() {
    return Rulebook.CHECKS.stream().map(RuleCheck::rule).toList();
  }

  /**
   * Runs only one rule, which can give no certificate.
   *
   * @throws IllegalArgumentException if there is no such rule, or it needs a client that has not
   *     been given
   */
  public Certifier onlyRule(int number) {
    if (number < 1 || number > Rulebook.CHECKS.size()) {
      throw new IllegalArgumentException(
          "there is no rule %d: the required rules are 1 to %d, and the optional ones end at %d"
              .formatted(number, rules().stream().filter(Rule::required).count(), rules().size()));
    }
    RuleCheck check = Rulebook.CHECKS.get(number - 1);
    if (!factories.canRun(check)) {
      throw new IllegalArgumentException(
          "rule %d needs %s, which this run has not been given"
              .formatted(number, check.hook().orElseThrow()));
    }
    return new Certifier(factories, Optional.of(check), soak);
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
    return new Certifier(factories, only, soak);
  }

  /**
   * Runs the rules. A rule that fails does not stop the others, but one that cannot be run does. So
   * does an interrupt: the run then cleans up, and returns with the thread's flag still set.
   *
   * @param progress hears each verdict of each pass, on the calling thread
   * @throws StoreException if the store cannot be listed at all. Nothing has then been written
   */
  public Report run(Consumer<? super Verdict> progress) {
    Optional<String> obstacle =
        factories.proxied().filter(any -> only.isEmpty()).flatMap(ProxiedClients::obstacle);
    return obstacle.isEmpty()
        ? run(progress, List.of())
        : new Certifier(factories.with(Optional.empty()), only, soak)
            .run(progress, List.of("A client could not use the kit's proxy: " + obstacle.get()));
  }

  private Report run(Consumer<? super Verdict> progress, List<String> caveats) {
    Instant startedAt = Instant.now();
    long start = System.nanoTime();
    Map<Rule, Verdict> verdicts = new LinkedHashMap<>();
    for (RuleCheck check : factories.checks()) {
      verdicts.put(
          check.rule(), new Verdict(check.rule(), new Outcome.NotRun(skipped(check)), List.of()));
    }

    try (CertificationRun certification = CertificationRun.open(factories)) {
      StoreDescription description = certification.description();
      int passes = 0;
      boolean again = true;
      Optional<String> leftovers = Optional.empty();
      while (again) {
        passes++;
        boolean passed =
            pass(
                certification,
                verdict -> {
                  verdicts.merge(verdict.rule(), verdict, Certifier::latestWithAllNotes);
                  progress.accept(verdict);
                });
        leftovers = certification.cleanUp();
        again = passed && leftovers.isEmpty() && System.nanoTime() - start < soak.toNanos();
      }
      return new Report(
          description.server(),
          startedAt,
          Duration.ofNanos(System.nanoTime() - start),
          passes,
          List.copyOf(verdicts.values()),
          Stream.of(description.caveats(), caveats, factories.caveats())
              .flatMap(List::stream)
              .toList(),
          leftovers);
    }
  }

  private boolean pass(CertificationRun certification, Consumer<Verdict> verdicts) {
    boolean passed = true;
    for (RuleCheck check : only.map(List::of).orElseGet(factories::checks)) {
      Verdict verdict = certification.run(check);
      verdicts.accept(verdict);
      if (verdict.outcome() instanceof Outcome.NotRun) {
        return false;
      }
      passed &= verdict.passed();
    }
    return passed;
  }

  private String skipped(RuleCheck check) {
    boolean chosen = only.map(check::equals).orElse(true);
    return chosen ? "the run ended before it" : "another rule was chosen";
  }

  private static Verdict latestWithAllNotes(Verdict earlier, Verdict latest) {
    List<String> notes =
        Stream.concat(earlier.notes().stream(), latest.notes().stream()).distinct().toList();
    return new Verdict(latest.rule(), latest.outcome(), notes);
  }
}
