package io.okuri.engine.transition;

import io.okuri.JobChange;
import io.okuri.QueueName;
import io.okuri.engine.hold.Hold;
import io.okuri.engine.value.Positions;
import java.util.Optional;

/** What a cancel or a retry did to some positions. */
public record JobEffect(
    Positions positions, JobChange.Outcome outcome, Optional<QueueName> target) {
  JobEffect(Positions positions, JobChange.Outcome outcome) {
    this(positions, outcome, Optional.empty());
  }

  static JobEffect ofLeaving(Hold.Leaving mark, Positions positions) {
    return new JobEffect(positions, JobChange.Outcome.MOVED, Optional.of(mark.target()));
  }
}
