package io.okuri.simulation.check;

import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A call that reported a queue's format, and maybe its totals. */
record Reading(Call call, int format, @Nullable Totals totals) {
  /** Leaves out any that may have read a deleted queue, which has forgotten both. */
  static List<Reading> allOf(History history) {
    List<Reading> readings = new ArrayList<>();
    for (Call call : history.calls()) {
      if (call.reply() instanceof Reply.Described reply
          && !history.mayHave(Request.Admin.DELETE, call.place(), Long.MIN_VALUE, call.end())) {
        readings.add(new Reading(call, reply.format(), reply.totals()));
      }
    }
    return readings;
  }

  /** Whether it ended before another reading of the same incarnation began. */
  boolean precedes(Reading other) {
    return call.place().equals(other.call.place()) && call.end() < other.call.begin();
  }
}
