package io.okuri.conformance;

import io.okuri.spi.ConditionalObjectStore;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;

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
 * <p>A rule that cannot be run fails: nothing is skipped. Notes are printed on standard output. All
 * the rules run between one {@code @BeforeEach} and one {@code @AfterEach}.
 */
public abstract class StoreConformance {
  /** For subclasses. */
  protected StoreConformance() {}

  /**
   * Opens a new client of the store under test. Every call gives a separate client of the same
   * bucket and prefix, which need not be empty. The kit closes them.
   */
  protected abstract ConditionalObjectStore openClient();

  @TestFactory
  final Stream<DynamicTest> conformance() {
    Session session = Session.open(this::openClient);
    Stream<DynamicTest> rules =
        Rulebook.CHECKS.stream()
            .map(
                check ->
                    DynamicTest.dynamicTest(
                        check.rule().toString(), () -> require(session.run(check))));
    DynamicTest cleanUp =
        DynamicTest.dynamicTest(
            "the run leaves nothing behind",
            () ->
                session
                    .cleanUp()
                    .ifPresent(
                        problem -> {
                          throw new AssertionError(problem);
                        }));
    return Stream.concat(rules, Stream.of(cleanUp)).onClose(session::close);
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
