package io.okuri.engine.value;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Random;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class PositionsTest {
  private final Random random = new Random(1);

  @Test
  void everyOperationAgreesWithAPlainSet() {
    for (int round = 0; round < 2000; round++) {
      Set<Long> a = randomSet();
      Set<Long> b = randomSet();
      long from = random.nextInt(70);
      long to = random.nextInt(70);
      Set<Long> both = Stream.concat(a.stream(), b.stream()).collect(Collectors.toSet());

      assertThat(of(a).plus(of(b)))
          .isEqualTo(Positions.union(List.of(of(a), of(b))))
          .isEqualTo(of(both));
      assertThat(of(a).minus(of(b))).isEqualTo(of(a, p -> !b.contains(p)));
      assertThat(of(a).intersect(of(b))).isEqualTo(of(a, b::contains));
      assertThat(of(a).within(from, to)).isEqualTo(of(a, p -> from <= p && p < to));
      assertThat(of(a).take(from).stream().boxed().toList())
          .isEqualTo(a.stream().sorted().limit(from).toList());
      assertThat(of(a).contains(from)).isEqualTo(a.contains(from));
      assertThat(of(a).size()).isEqualTo(a.size());
    }
  }

  private Set<Long> randomSet() {
    return random.longs(random.nextInt(100), 0, 64).boxed().collect(Collectors.toSet());
  }

  private static Positions of(Set<Long> set) {
    return of(set, position -> true);
  }

  private static Positions of(Set<Long> set, Predicate<Long> keep) {
    Positions.Builder positions = new Positions.Builder();
    set.stream().filter(keep).sorted().forEach(positions::add);
    return positions.build();
  }
}
