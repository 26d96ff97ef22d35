package io.okuri.engine.transition;

import io.okuri.Settlement;
import io.okuri.engine.hold.ClaimedPosition;
import io.okuri.engine.hold.DecodedReceipt;
import io.okuri.engine.hold.Hold;
import io.okuri.engine.jobstate.JobResult;
import io.okuri.engine.manifest.Totals;
import io.okuri.engine.read.LoadedObjectReader;
import io.okuri.engine.value.Positions;
import io.okuri.engine.value.TimeWindow;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/**
 * Acks, nacks, dead-letters, releases or extends deliveries. A receipt is valid by its token, never
 * by time.
 */
public record Settle(long incarnation, List<DecodedReceipt> receipts, Verdict verdict)
    implements Transition<List<Settlement>> {

  /** What the holder wants done. */
  public sealed interface Verdict {
    /** Carries it out on positions of a claim whose receipts are valid. */
    void apply(ManifestDraft draft, Hold claim, Positions positions);

    /** Whether it shows that the message was tried, and that its holder survived. */
    boolean endsAttempt();
  }

  /**
   * The message is finished with.
   *
   * @param resultsLeftOut whether there were results, and the node knew of no records to put them
   *     in
   */
  public record Ack(Map<ClaimedPosition, JobResult> results, boolean resultsLeftOut)
      implements Verdict {
    public Ack() {
      this(Map.of(), false);
    }

    /**
     * Records the jobs with their results, or refuses, so that none succeeds without its result.
     */
    private void record(ManifestDraft draft, Map<Hold, Positions> acked) {
      if (draft.settings().keep().isEmpty() || acked.isEmpty()) {
        return;
      }
      if (resultsLeftOut
          || results.values().stream()
              .anyMatch(
                  result ->
                      result instanceof JobResult.Uploaded part && !draft.admits(part.object()))) {
        throw new ResultsNeededException();
      }
      JobRecorder recorder = JobRecorder.forCall(draft);
      LoadedObjectReader.forEach(
          acked.entrySet(), claim -> recorder.succeeded(claim.getKey(), claim.getValue(), results));
      recorder.write();
    }

    @Override
    public void apply(ManifestDraft draft, Hold claim, Positions positions) {
      draft.holds().remove(claim, positions);
      draft.count(Totals.ofAcked(positions.size()));
    }

    @Override
    public boolean endsAttempt() {
      return true;
    }
  }

  /** The attempt failed. The message is offered again after the delay, unless it was the last. */
  public record Nack(Duration delay, String error) implements Verdict {
    private static final String NO_ERROR = "it was nacked";

    public Nack(Duration delay) {
      this(delay, NO_ERROR);
    }

    @Override
    public void apply(ManifestDraft draft, Hold claim, Positions positions) {
      if (MoveTransitions.isExhausted(draft, claim)) {
        deadLetter(draft, claim, positions, error);
      } else {
        giveBack(draft, claim, positions, claim.attempts(), delay);
        draft.count(Totals.ofFailed(positions.size()));
        if (draft.hasFormat2() && !error.equals(NO_ERROR)) {
          draft.put(
              draft
                  .jobs()
                  .with(
                      draft
                          .jobs()
                          .errors()
                          .plus(claim.lane(), positions, error, draft.limits().errorBytes())));
        }
      }
    }

    @Override
    public boolean endsAttempt() {
      return true;
    }
  }

  /** No attempt can succeed. The message becomes a dead letter. */
  public record DeadLetterNow(String error) implements Verdict {
    @Override
    public void apply(ManifestDraft draft, Hold claim, Positions positions) {
      deadLetter(draft, claim, positions, error);
    }

    @Override
    public boolean endsAttempt() {
      return true;
    }
  }

  /** No attempt was made, so none is spent. The message is offered again after the delay. */
  public record Release(Duration delay) implements Verdict {
    @Override
    public void apply(ManifestDraft draft, Hold claim, Positions positions) {
      giveBack(draft, claim, positions, claim.attempts() - 1, delay);
    }

    @Override
    public boolean endsAttempt() {
      return false;
    }
  }

  /** The attempt goes on, hidden for this long from now. */
  public record Extend(Duration visibility) implements Verdict {
    @Override
    public void apply(ManifestDraft draft, Hold claim, Positions positions) {
      extend(draft, claim, positions, TimeWindow.lasting(visibility, draft.now()));
    }

    @Override
    public boolean endsAttempt() {
      return false;
    }
  }

  @Override
  public List<Settlement> apply(ManifestDraft draft) {
    draft.definition().requireLive(incarnation);
    if (verdict instanceof Ack) {
      JobRecorder.requireRoom(draft); // At once, since many acks may wait through many commits.
    }
    Map<Hold, Valid> valid = new LinkedHashMap<>();
    List<Settlement> results = new ArrayList<>(receipts.size());
    Valid last = null;
    for (DecodedReceipt receipt : receipts) {
      // Receipts come in runs of one claim, and to hash a hold costs more than the rest.
      if (last == null || !last.covers(receipt)) {
        last =
            draft
                .holds()
                .claimOf(receipt)
                .map(
                    hold ->
                        valid.computeIfAbsent(
                            hold, h -> new Valid(receipt, draft.holds().positionsOf(h))))
                .orElse(null);
      }
      boolean applies = last != null && (last.add(receipt) || verdict instanceof Extend);
      results.add(applies ? Settlement.APPLIED : Settlement.STALE);
    }
    Map<Hold, Positions> settled = new LinkedHashMap<>();
    valid.forEach((hold, some) -> settled.put(hold, some.positions()));
    if (verdict instanceof Ack ack) {
      ack.record(draft, settled);
    }
    boolean givesUp = !(verdict instanceof Ack || verdict instanceof Extend);
    (givesUp
            ? Cancellation.finishMarked(draft, settled, verdict.endsAttempt(), JobRecorder::forCall)
            : settled)
        .forEach((hold, positions) -> verdict.apply(draft, hold, positions));
    return List.copyOf(results);
  }

  /** The positions of one claim that have valid receipts. */
  private static final class Valid {
    private final DecodedReceipt first;
    private final Positions held;
    private final Set<Long> settled = new HashSet<>();

    Valid(DecodedReceipt first, Positions held) {
      this.first = first;
      this.held = held;
    }

    boolean covers(DecodedReceipt receipt) {
      return receipt.token() == first.token() && held.contains(receipt.position());
    }

    boolean add(DecodedReceipt receipt) {
      return settled.add(receipt.position());
    }

    Positions positions() {
      Positions.Builder positions = new Positions.Builder();
      settled.stream().mapToLong(Long::longValue).sorted().forEach(positions::add);
      return positions.build();
    }
  }

  private static void deadLetter(
      ManifestDraft draft, Hold hold, Positions positions, String error) {
    if (!MoveTransitions.deadLetter(draft, hold, positions, error)) {
      throw new ManifestFullException();
    }
  }

  private static void giveBack(
      ManifestDraft draft, Hold hold, Positions positions, int attempts, Duration delay) {
    Hold waiting = hold.waiting(attempts, TimeWindow.lasting(delay, draft.now()));
    if (!draft.holds().canMove(hold, waiting, positions, draft.limits().splitBytes())) {
      throw new ManifestFullException();
    }
    draft.holds().move(hold, waiting, positions);
  }

  private static void extend(
      ManifestDraft draft, Hold hold, Positions positions, TimeWindow window) {
    HoldTable holds = draft.holds();
    if (holds.canMove(hold, hold.withHidden(window), positions, draft.limits().splitBytes())) {
      holds.move(hold, hold.withHidden(window), positions);
    } else if (!hold.hidden().contains(draft.now()) || window.until() > hold.hidden().until()) {
      // With no room for terms of their own, their neighbours are hidden for longer too.
      holds.move(hold, hold.withHidden(window), holds.positionsOf(hold));
    }
  }
}
