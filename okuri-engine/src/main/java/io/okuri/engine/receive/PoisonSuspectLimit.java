package io.okuri.engine.receive;

import io.okuri.ReceiveOptions;
import io.okuri.Settlement;
import io.okuri.engine.hold.DecodedReceipt;
import io.okuri.engine.transition.ClaimGrant;
import io.okuri.engine.transition.Settle;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * How many suspects, messages whose claims keep expiring, a receiver of this node may have at once.
 * It grows by one for each that is settled, and so doubles with each lot. A message that kills this
 * process takes the count with it. One that kills a client of this node shrinks it by expiring.
 */
final class PoisonSuspectLimit {
  private static final int MAX_TOKENS = 4096;

  /** The latest claims of suspects that this node made, and whether the lot had grown by then. */
  private final Map<Long, Boolean> tokens = new LinkedHashMap<>();

  private long size;

  long size() {
    return size;
  }

  void granted(ClaimGrant grant) {
    if (grant.suspect()) {
      if (tokens.getOrDefault(grant.suspectAfter().getAsLong(), false)) {
        size = Math.max(0, size - 2 * grant.positions().size());
      }
      tokens.put(grant.token(), size > 1);
      if (tokens.size() > MAX_TOKENS) {
        tokens.remove(tokens.keySet().iterator().next());
      }
    }
  }

  void settled(List<DecodedReceipt> receipts, Settle.Verdict verdict, List<Settlement> results) {
    if (tokens.isEmpty() || !verdict.endsAttempt()) {
      return;
    }
    for (int i = 0; i < receipts.size(); i++) {
      if (results.get(i) == Settlement.APPLIED && tokens.containsKey(receipts.get(i).token())) {
        size = Math.min(Math.max(size, 1) + 1, ReceiveOptions.MAX_MESSAGES);
      }
    }
  }
}
