package io.okuri.simulation.soak;

import static org.assertj.core.api.Assertions.assertThat;

import io.okuri.simulation.soak.Violations.Rule;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

class GrowthRulesTest {
  private static final long MIB = 1 << 20;

  private final Violations violations = new Violations();
  private final GrowthRules rules = new GrowthRules(violations);

  @Test
  void aSlowLeakOfEachKindIsATrend() {
    assertThat(afterRounds(9, i -> new ResourceUsage((20 + i) * MIB, 100, 0)))
        .containsExactly(Rule.HEAP);
    assertThat(afterRounds(9, i -> new ResourceUsage(20 * MIB, 100 + 10L * i, 0)))
        .containsExactly(Rule.THREADS);
    assertThat(afterRounds(9, i -> new ResourceUsage(20 * MIB, 100, 10L * i)))
        .containsExactly(Rule.REQUESTS);
  }

  @Test
  void aVeryLongRunStillShowsItsTrend() {
    assertThat(afterRounds(5_000, i -> new ResourceUsage(20 * MIB + 8_192L * i, 100, 0)))
        .containsExactly(Rule.HEAP);
  }

  @Test
  void aWarmUpOrASpikeIsNoTrend() {
    assertThat(afterRounds(9, i -> new ResourceUsage(Math.min(60, 10 + 20L * i) * MIB, 100, 0)))
        .isEmpty();
    assertThat(
            afterRounds(9, i -> new ResourceUsage((i % 3 == 2 ? 20 + 5L * i : 20) * MIB, 100, 0)))
        .isEmpty();
  }

  @Test
  void oneSampleOverACeilingIsEnough() {
    rules.check(new ResourceUsage(0, GrowthRules.MAX_THREADS, GrowthRules.MAX_REQUESTS));
    assertThat(violations.rules()).isEmpty();

    rules.check(new ResourceUsage(0, GrowthRules.MAX_THREADS + 1, GrowthRules.MAX_REQUESTS + 1));
    assertThat(violations.rules()).containsExactly(Rule.THREADS, Rule.REQUESTS);
  }

  @Test
  void theHeapMayBeFullUnderLoadButNotAtRest() {
    ResourceUsage full = new ResourceUsage(GrowthRules.MAX_RESTING_HEAP + 1, 100, 0);
    rules.check(full);
    assertThat(violations.rules()).isEmpty();

    rules.checkAtRest(full);
    assertThat(violations.rules()).containsExactly(Rule.HEAP);
  }

  private static List<Rule> afterRounds(int rounds, IntFunction<ResourceUsage> atRest) {
    Violations violations = new Violations();
    GrowthRules rules = new GrowthRules(violations);
    IntStream.range(0, rounds).mapToObj(atRest).forEach(rules::checkAtRest);
    rules.checkTrends();
    return violations.rules();
  }
}
