package io.okuri.cli.command;

import io.okuri.DamagedObjectException;
import io.okuri.OkuriException;
import io.okuri.OkuriListener;
import io.okuri.QueueName;
import io.okuri.cli.console.CallerEnvironment;
import io.okuri.cli.console.CommandFailure;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;

/** Prints each of a node's background faults once, when it happens. */
public final class FaultReporter implements OkuriListener {
  /** A worker may run for months, so it forgets its warnings when it has this many. */
  private static final int MAX_WARNINGS = 1000;

  private final CallerEnvironment caller;
  private volatile boolean metDamage;
  private final Set<String> warnings = ConcurrentHashMap.newKeySet();

  public FaultReporter(CallerEnvironment caller) {
    this.caller = caller;
  }

  @Override
  public void onFault(QueueName queue, OkuriException fault) {
    String problem = CommandFailure.of(fault).getMessage();
    if (fault instanceof DamagedObjectException damage) {
      metDamage = true;
      // The error about a manifest has its own advice.
      tellOnce(
          damage.key(),
          damage.key().startsWith("manifests/")
              ? problem
              : "%s. Its damaged messages were passed over: see 'okuri check %s'"
                  .formatted(problem, queue));
    } else {
      tellOnce(problem, "warning: " + problem);
    }
  }

  @Override
  public void onPeerFault(OkuriException fault) {
    String problem = CommandFailure.of(fault).getMessage();
    tellOnce(problem, "warning: " + problem);
  }

  boolean metDamage() {
    return metDamage;
  }

  private void tellOnce(String subject, String line) {
    if (warnings.add(subject)) {
      caller.tell(line);
      if (warnings.size() >= MAX_WARNINGS) {
        warnings.clear();
      }
    }
  }
}
