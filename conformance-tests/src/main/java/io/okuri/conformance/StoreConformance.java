package io.okuri.conformance;

import io.okuri.spi.ConditionalObjectStore;
import java.net.URI;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;

/**
 * Certifies a store from JUnit 5, with one test for each rule.
 *
 * <pre>{@code
 * class AcmeConformanceTest extends StoreConformance {
 *   protected ConditionalObjectStore openClient() {
 *     return Stores.open("acme://test-bucket/ci");
 *   }
 * }
 * }</pre>
 *
 * <p>A rule that cannot be run fails: nothing is skipped. The optional rules become tests when
 * {@link #openDeniedClient}, {@link #openClientOfMissingBucket} and {@link #endpointToProxy} are
 * overridden. Notes and caveats are printed on standard output. All the rules run in order, between
 * one {@code @BeforeEach} and one {@code @AfterEach}.
 */
public abstract class StoreConformance {
  /** For subclasses. */
  protected StoreConformance() {}

  /**
   * Opens a new client of the store under test. Every call gives a separate client of the same
   * bucket and prefix, which need not be empty. The kit closes them.
   */
  protected abstract ConditionalObjectStore openClient();

  /**
   * Opens a new client of the same bucket and prefix that may not read, list, write or delete. The
   * kit closes it. By default there is none, and its rule is a caveat.
   */
  protected Optional<ConditionalObjectStore> openDeniedClient() {
    return Optional.empty();
  }

  /**
   * Opens a new client, with good credentials, of a bucket that the server does not have. The kit
   * closes it. By default there is none, and its rule is a caveat.
   */
  protected Optional<ConditionalObjectStore> openClientOfMissingBucket() {
    return Optional.empty();
  }

  /**
   * The server's endpoint, as {@code scheme://host:port}, for the kit to put its TCP proxy before.
   * Override {@link #openClientThrough} too. By default there is none, and its rule is a caveat.
   */
  protected Optional<URI> endpointToProxy() {
    return Optional.empty();
  }

  /**
   * Opens a new client of the same bucket and prefix. The kit closes it.
   *
   * @param proxy {@link #endpointToProxy}, with the proxy's host and port
   */
  protected ConditionalObjectStore openClientThrough(URI proxy) {
    throw new UnsupportedOperationException(
        "override openClientThrough, as well as endpointToProxy");
  }

  @TestFactory
  @Execution(ExecutionMode.SAME_THREAD) // The clean-up must come last, even in a parallel suite.
  final Stream<DynamicTest> conformance() {
    ClientFactories factories = factories();
    CertificationRun certification = CertificationRun.open(factories);
    Stream.concat(certification.description().caveats().stream(), factories.caveats().stream())
        .forEach(caveat -> System.out.println("caveat   " + caveat));
    Stream<DynamicTest> rules =
        factories.checks().stream()
            .map(
                check ->
                    DynamicTest.dynamicTest(
                        check.rule().toString(), () -> require(certification.run(check))));
    DynamicTest cleanUp =
        DynamicTest.dynamicTest(
            "the run leaves nothing behind",
            () ->
                certification
                    .cleanUp()
                    .ifPresent(
                        problem -> {
                          throw new AssertionError(problem);
                        }));
    return Stream.concat(rules, Stream.of(cleanUp)).onClose(certification::close);
  }

  private ClientFactories factories() {
    ClientFactories plain =
        ClientFactories.of(this::openClient)
            .with(
                endpointToProxy()
                    .map(server -> new ProxiedClients(server, this::openClientThrough)));
    ClientFactories denied = withIfGiven(plain, FailureHook.DENIED, this::openDeniedClient);
    return withIfGiven(denied, FailureHook.MISSING_BUCKET, this::openClientOfMissingBucket);
  }

  private static ClientFactories withIfGiven(
      ClientFactories factories,
      FailureHook hook,
      Supplier<Optional<ConditionalObjectStore>> opener) {
    Optional<ConditionalObjectStore> sample = opener.get();
    sample.ifPresent(ConditionalObjectStore::close);
    return sample.isPresent() ? factories.with(hook, () -> opener.get().orElseThrow()) : factories;
  }

  private static void require(Verdict verdict) {
    if (!verdict.passed()) {
      throw new AssertionError(verdict.toString());
    }
    if (!verdict.notes().isEmpty()) {
      System.out.println(verdict);
    }
  }
}
