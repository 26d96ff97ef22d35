package io.okuri.benchmarks;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class ReportTest {
  @Test
  void aTargetIsJudgedBeforeRounding() {
    assertThat(Measurement.of("p50", 200.2, Unit.MILLIS).atMost(200).row())
        .containsExactly("p50", "200 ms", "≤ 200 ms", "**missed**");
    assertThat(Measurement.of("rate", 51_234, Unit.A_SECOND).atLeast(50_000).row())
        .containsExactly("rate", "51,200/s", "≥ 50,000/s", "met");
  }

  @Test
  void aFigureThatCouldNotBeMeasuredMeetsNoTarget() {
    assertThat(Measurement.of("cost", Double.NaN, Unit.DOLLARS).atMost(1).row())
        .containsExactly("cost", "n/a", "≤ $1.00", "**missed**");
  }

  @Test
  void aBreakEvenIsInterpolatedAndNeverExtrapolated() {
    CostCurve curve =
        new CostCurve(List.of(new CostCurve.Point(10, 10), new CostCurve.Point(100, 1)));

    assertThat(curve.below(2)).isEqualTo("50/s");
    assertThat(curve.below(0.5)).isEqualTo("over 100/s");
    assertThat(curve.below(20)).isEqualTo("under 10/s");
  }

  @Test
  void publishingReplacesOnlyTheBenchmarksOwnPart(@TempDir Path docs) throws IOException {
    Path file = docs.resolve("page.md");
    Files.writeString(file, "before\n<!-- begin a -->\nstale\n<!-- end a -->\nafter\n");
    Report report = Report.of(Measurement.of("fresh", 1, Unit.PLAIN).atMost(0));
    Page page = new Page(file);

    page.publish("a", report);
    page.publish("a", report);

    assertThat(Files.readString(file))
        .startsWith("before\n<!-- begin a -->")
        .containsOnlyOnce("fresh")
        .doesNotContain("stale", "Target", "missed")
        .endsWith("<!-- end a -->\nafter\n");
    assertThat(report.withTargets()).contains("missed");
    assertThatThrownBy(() -> page.publish("b", report)).hasMessageContaining("end b");
  }
}
