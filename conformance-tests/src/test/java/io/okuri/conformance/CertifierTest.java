package io.okuri.conformance;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.okuri.StoreException;
import io.okuri.spi.ConditionalObjectStore;
import io.okuri.spi.KeyPage;
import io.okuri.spi.StoreDescription;
import io.okuri.spi.Version;
import io.okuri.spi.WriteResult;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** A run as a whole: where it writes, when it stops, and what earns a certificate. */
@Timeout(300)
final class CertifierTest {
  private final StoreException denied =
      new StoreException(StoreException.Kind.FORBIDDEN, "access denied");

  @Test
  void aRunKeepsToItsPrefixLeavesNothingAndClosesEveryClient() {
    Set<String> touched = ConcurrentHashMap.newKeySet();
    AtomicInteger opened = new AtomicInteger();
    AtomicInteger closed = new AtomicInteger();
    SoundStore store =
        new SoundStore() {
          @Override
          WriteResult write(ConditionalWrite write) {
            touched.add(write.key().substring(0, write.key().indexOf('/')));
            return super.write(write);
          }

          @Override
          public StoreDescription describe() {
            return new StoreDescription("Acme 1.0", Optional.empty(), List.of(), List.of("quorum"));
          }

          @Override
          public void close() {
            closed.incrementAndGet();
          }
        };
    store.objects.create("manifests/jobs/0.0", new byte[1]);
    List<Verdict> heard = new ArrayList<>();

    Report report =
        Certifier.of(
                () -> {
                  opened.incrementAndGet();
                  return store;
                })
            .run(heard::add);

    assertThat(report.isCertificate()).isTrue();
    assertThat(report.verdicts()).isEqualTo(heard);
    assertThat(report.server()).isEqualTo("Acme 1.0");
    assertThat(report.caveats()).contains("quorum").containsAll(Rulebook.CAVEATS);
    assertThat(touched).singleElement().asString().startsWith("certify-");
    assertThat(store.keys("")).containsExactly("manifests/jobs/0.0");
    assertThat(closed).as("one client is closed twice").hasValue(opened.get() + 1);
  }

  @Test
  void aListingThatStraysOutOfThePrefixGetsNothingDeletedThere() {
    SoundStore store =
        new SoundStore() {
          @Override
          public KeyPage list(String prefix, String pageToken) {
            return super.list("", pageToken);
          }
        };
    store.objects.create("manifests/jobs/0.0", new byte[1]);

    Report report = Certifier.of(() -> store).onlyRule(18).run(verdict -> {});

    assertThat(report.verdicts().get(17).outcome()).isInstanceOf(Outcome.Failed.class);
    assertThat(store.keys("")).containsExactly("manifests/jobs/0.0");
  }

  @Test
  void oneRuleThatPassesIsNoCertificate() {
    SoundStore store = new SoundStore();

    Report report = Certifier.of(() -> store).onlyRule(2).run(verdict -> {});

    assertThat(report.verdicts())
        .filteredOn(Verdict::passed)
        .extracting(Verdict::rule)
        .containsExactly(Certifier.rules().get(1));
    assertThat(report.isCertificate()).isFalse();
  }

  @Test
  void aRuleThatIsDeniedEndsTheRunAndWhatRemainsIsNamed() {
    SoundStore store =
        new SoundStore() {
          @Override
          public void delete(List<String> keys) {
            throw denied;
          }
        };

    Report report = Certifier.of(() -> store).run(verdict -> {});

    assertThat(report.isCertificate()).isFalse();
    assertThat(report.verdicts().get(6).outcome())
        .isEqualTo(new Outcome.NotRun("FORBIDDEN: access denied"));
    assertThat(report.verdicts().get(7).outcome())
        .isEqualTo(new Outcome.NotRun("the run ended before it"));
    String prefix = store.keys("").get(0).replaceFirst("/.*", "/");
    assertThat(report.leftovers().orElseThrow()).contains(prefix, "access denied");
  }

  @Test
  void nothingIsWrittenToAStoreThatCannotBeListed() {
    SoundStore store =
        new SoundStore() {
          @Override
          public KeyPage list(String prefix, String pageToken) {
            throw denied;
          }
        };

    assertThatThrownBy(() -> Certifier.of(() -> store).run(verdict -> {})).isSameAs(denied);
    assertThat(store.keys("")).isEmpty();
  }

  @Test
  void aSoakGoesOnUntilARareDefectShows() {
    AtomicInteger passes = new AtomicInteger();
    SoundStore store = new BrokenStores.IgnoresConditions(write -> passes.get() == 3);

    Report report =
        Certifier.of(() -> store)
            .onlyRule(1)
            .withSoak(Duration.ofDays(1))
            .run(verdict -> passes.incrementAndGet());

    assertThat(report.passes()).isEqualTo(4);
    assertThat(report.verdicts().get(0).outcome()).isInstanceOf(Outcome.Failed.class);
    assertThat(store.keys("")).isEmpty();
  }

  @Test
  void anInterruptEndsASoakWithNoCertificateAndNothingLeft() {
    Thread caller = Thread.currentThread();
    SoundStore store =
        new SoundStore() {
          @Override
          public WriteResult replace(String key, Version expected, byte[] body) {
            if (key.endsWith("size-64")) {
              caller.interrupt();
              WritePacer.sleep(Duration.ofDays(1));
            }
            return super.replace(key, expected, body);
          }
        };

    Report report = Certifier.of(() -> store).withSoak(Duration.ofDays(1)).run(verdict -> {});

    assertThat(Thread.interrupted()).isTrue();
    assertThat(report.verdicts().get(1).outcome())
        .isEqualTo(new Outcome.NotRun("the run was interrupted"));
    assertThat(store.keys("")).isEmpty();
  }

  @Test
  void anInterruptDuringTheCleanUpDoesNotEndIt() {
    Thread caller = Thread.currentThread();
    AtomicInteger deletes = new AtomicInteger();
    SoundStore store =
        new SoundStore() {
          @Override
          public void delete(List<String> keys) {
            if (deletes.incrementAndGet() == 1) {
              caller.interrupt();
              WritePacer.sleep(Duration.ofDays(1));
            }
            super.delete(keys);
          }
        };

    Report report = Certifier.of(() -> store).onlyRule(1).run(verdict -> {});

    assertThat(Thread.interrupted()).isTrue();
    assertThat(report.leftovers()).isEmpty();
    assertThat(store.keys("")).isEmpty();
  }

  @Test
  void aRequestThatNeverEndsFailsItsRule() {
    SoundStore store =
        new SoundStore() {
          @Override
          WriteResult write(ConditionalWrite write) {
            WritePacer.sleep(Duration.ofDays(1));
            return REFUSED;
          }
        };

    try (CertificationRun certification =
        CertificationRun.open(ClientFactories.of(() -> store), Duration.ofMillis(100))) {
      assertThat(certification.run(Rulebook.CHECKS.get(0)).toString())
          .contains("FAILED", "no reply for 100ms");
    }
  }

  @Test
  void aBadRuleOrSoakIsRefusedAtOnce() {
    Certifier certifier = Certifier.of(SoundStore::new);

    assertThatIllegalArgumentException()
        .isThrownBy(() -> certifier.onlyRule(0))
        .withMessageContaining("1 to 24");
    assertThatIllegalArgumentException().isThrownBy(() -> certifier.withSoak(Duration.ofDays(31)));
  }

  @Test
  void underJUnitABrokenRuleIsAFailedTestThatShowsItsRequests() {
    SoundStore store = new BrokenStores.IgnoresConditions(write -> true);
    StoreConformance suite =
        new StoreConformance() {
          @Override
          protected ConditionalObjectStore openClient() {
            return store;
          }
        };

    try (Stream<DynamicTest> tests = suite.conformance()) {
      DynamicTest first = tests.findFirst().orElseThrow();

      assertThat(first.getDisplayName())
          .isEqualTo("rule 1: a create of an existing key is refused");
      assertThatThrownBy(first.getExecutable()::execute)
          .isInstanceOf(AssertionError.class)
          .hasMessageContainingAll("rule 1", "expected:", "seen:", "client 2: create size-");
    }
  }
}
