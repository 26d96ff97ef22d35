package io.okuri.conformance;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.okuri.StoreException.Kind;
import io.okuri.conformance.FailingStores.Truthful;
import io.okuri.spi.ConditionalObjectStore;
import java.util.Optional;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** An optional rule binds when its client is given, and is a caveat when it is not. */
@Timeout(300)
final class HooksTest {
  private final SoundStore store = new SoundStore();
  private final Certifier certifier = Certifier.of(() -> store);

  @Test
  void aRuleWithNoHookIsACaveatOnTheCertificate() {
    Report report =
        certifier.withDeniedClient(() -> new Truthful(Kind.FORBIDDEN)).run(verdict -> {});

    assertThat(report.isCertificate()).isTrue();
    assertThat(report.verdicts()).map(verdict -> verdict.rule().number()).endsWith(24, 25);
    assertThat(report.caveats())
        .filteredOn(caveat -> caveat.startsWith("Not checked"))
        .containsExactly(
            "Not checked, for want of a client of a missing bucket: rule 26: a missing bucket is"
                + " never reported as an absent key.",
            "Not checked, for want of a client that goes through the kit's proxy: rule 27: a write"
                + " that lost its reply neither throws if it landed nor passes for applied if it did not.");
  }

  @Test
  void breakingAnOptionalRuleCostsTheCertificate() {
    Report report = certifier.withClientOfMissingBucket(SoundStore::new).run(verdict -> {});

    assertThat(report.verdicts())
        .filteredOn(verdict -> !verdict.passed())
        .map(verdict -> verdict.rule().number())
        .containsExactly(26);
    assertThat(report.isCertificate()).isFalse();
  }

  @Test
  void aDeniedClientThatCanReadProvesNothing() {
    assertThat(rule25With(store).outcome())
        .isEqualTo(
            new Outcome.NotRun(
                "what was given as a client that is denied access can read the store's objects"));
  }

  @Test
  void aDeniedClientThatReachesNoServerProvesNothing() {
    assertThat(rule25With(new Truthful(Kind.UNAVAILABLE)).outcome())
        .isInstanceOf(Outcome.NotRun.class);
  }

  @Test
  void aLastingFailureOfAnotherKindIsOnlyANote() {
    Verdict verdict = rule25With(new Truthful(Kind.REJECTED));

    assertThat(verdict.passed()).isTrue();
    assertThat(verdict.notes())
        .containsExactly("a client that is denied access fails as REJECTED, not as FORBIDDEN");
  }

  @Test
  void aRuleWithNoHookCannotBeChosen() {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> certifier.onlyRule(25))
        .withMessageContaining("needs a client that is denied access");
  }

  @Test
  void underJUnitAHookAddsItsRuleAsATest() {
    StoreConformance suite =
        new StoreConformance() {
          @Override
          protected ConditionalObjectStore openClient() {
            return store;
          }

          @Override
          protected Optional<ConditionalObjectStore> openClientOfMissingBucket() {
            return Optional.of(new Truthful(Kind.NO_BUCKET));
          }
        };

    try (Stream<DynamicTest> tests = suite.conformance()) {
      assertThat(tests.map(DynamicTest::getDisplayName))
          .anyMatch(name -> name.startsWith("rule 26"))
          .noneMatch(name -> name.startsWith("rule 25"));
    }
  }

  private Verdict rule25With(SoundStore denied) {
    return certifier
        .withDeniedClient(() -> denied)
        .onlyRule(25)
        .run(verdict -> {})
        .verdicts()
        .get(24);
  }
}
