package io.okuri.conformance;

import static org.assertj.core.api.Assertions.assertThat;

import io.okuri.StoreException;
import io.okuri.spi.WriteResult;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Locale;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.api.parallel.Execution;
import org.junit.jupiter.api.parallel.ExecutionMode;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** The rules catch what harms a queue, and let pass what does not. */
@Timeout(300)
@Execution(ExecutionMode.CONCURRENT)
final class RulesTest {
  @ParameterizedTest(name = "{0}")
  @MethodSource("io.okuri.conformance.BrokenStores#all")
  void aRuleCatchesAStoreThatBreaksIt(BrokenStores.Case broken) throws IOException {
    Report report;
    try (EchoServer server = new EchoServer()) {
      report =
          Certifier.of(broken::store)
              .withDeniedClient(broken::hooked)
              .withClientOfMissingBucket(broken::hooked)
              .withProxiedClient(server.endpoint(), broken.store()::at)
              .onlyRule(broken.rule())
              .run(verdict -> {});
    }

    assertThat(report.verdicts().get(broken.rule() - 1).outcome())
        .isInstanceOfSatisfying(
            Outcome.Failed.class,
            failed -> {
              assertThat(failed.expected() + " / " + failed.seen()).contains(broken.words());
              assertThat(failed.requests()).isNotEmpty();
            });
  }

  @Test
  void everyRuleIsNumberedByItsPlaceAndHasAStoreThatBreaksIt() {
    assertThat(Certifier.rules().stream().map(Rule::number))
        .containsExactlyElementsOf(
            IntStream.rangeClosed(1, Certifier.rules().size()).boxed().toList())
        .isSubsetOf(BrokenStores.all().stream().map(BrokenStores.Case::rule).toList());
  }

  @Test
  void theManualListsEveryRuleWithItsReason() throws IOException {
    String manual = Files.readString(Path.of("../docs/adapters.md")).toLowerCase(Locale.ROOT);

    for (Rule rule : Certifier.rules()) {
      String row = "| %d | %s | %s |".formatted(rule.number(), rule.statement(), rule.reason());
      assertThat(manual).contains(row.toLowerCase(Locale.ROOT));
    }
  }

  @Test
  void aStoreThatTakesEveryLibertyIsCertifiedWithNotes() {
    SoundStore store = new LaxStore();

    Report report = Certifier.of(() -> store).run(verdict -> {});

    assertThat(report.verdicts()).allMatch(Verdict::passed);
    assertThat(report.verdicts().stream().flatMap(verdict -> verdict.notes().stream()))
        .contains(
            "equal bytes get the same version",
            "replacing an absent key writes it",
            "a listing gives some keys twice",
            "a write landed, though its answer was lost or was a refusal",
            "a conditional read fetches an object that has not changed, so polling is slower");
    assertThat(store.keys("")).isEmpty();
  }

  @Test
  void onlyRacersAndRivalNodesWriteFasterThanAStoreAllows() {
    LimitedStore store = new LimitedStore(Duration.ofMillis(100));

    Report report = Certifier.of(() -> store).run(verdict -> {});

    assertThat(report.verdicts()).allMatch(Verdict::passed);
    assertThat(store.throttledKeys())
        .allMatch(
            key -> key.matches("certify-\\w+/(3|4|24)/.*"), "belongs to a race or to the queue");
    assertThat(store.keys("")).isEmpty();
  }

  @Test
  void racesThatNobodyWinsProveNothing() {
    SoundStore store =
        new SoundStore() {
          @Override
          WriteResult write(ConditionalWrite write) {
            throw new StoreException(StoreException.Kind.THROTTLED, "status 429");
          }
        };

    Report report = Certifier.of(() -> store).onlyRule(3).run(verdict -> {});

    assertThat(report.verdicts().get(2).outcome())
        .isEqualTo(new Outcome.NotRun("a write landed in only 0 of 64 races"));
  }
}
