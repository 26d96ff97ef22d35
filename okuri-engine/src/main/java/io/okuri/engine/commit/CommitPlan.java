package io.okuri.engine.commit;

import io.okuri.engine.read.LoadedObjectReader;
import io.okuri.engine.storage.ManifestStore;
import io.okuri.engine.transition.ManifestDraft;
import io.okuri.engine.transition.ManifestFullException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;

/**
 * What the waiting proposals come to on one manifest.
 *
 * @param confirmed how fresh that manifest was known to be
 * @param deferred the proposals that found no room
 * @param next the state to commit, if anything changed
 */
record CommitPlan(
    ManifestStore.Mark confirmed,
    List<Proposal.Answer> answers,
    List<Proposal<?>> deferred,
    Optional<ManifestDraft.Outcome> next) {

  /** How many of the answers changed the draft. */
  long changes() {
    return answers.stream().filter(Proposal.Answer::changedDraft).count();
  }

  static CommitPlan of(
      List<Proposal<?>> proposals, ManifestStore.Mark confirmed, Supplier<ManifestDraft> drafts) {
    Map<Proposal<?>, RuntimeException> refused = new HashMap<>();
    List<Proposal.Answer> answers = new ArrayList<>();
    List<Proposal<?>> deferred = new ArrayList<>();
    ManifestDraft draft = drafts.get();
    int next = 0;
    while (next < proposals.size()) {
      Proposal<?> proposal = proposals.get(next);
      RuntimeException refusal = refused.get(proposal);
      int changes = draft.changes();
      try {
        if (refusal instanceof ManifestFullException) {
          proposal.waitsFor(refusal);
          deferred.add(proposal);
        } else {
          answers.add(refusal == null ? proposal.applyTo(draft) : proposal.refusal(refusal));
        }
        next++;
      } catch (LoadedObjectReader.NotLoaded e) {
        throw e;
      } catch (RuntimeException e) {
        refused.put(proposal, e);
        if (draft.changes() > changes) {
          // It got halfway, so the draft is spoiled. Start over, knowing its answer.
          draft = drafts.get();
          answers.clear();
          deferred.clear();
          next = 0;
        }
      }
    }
    Optional<ManifestDraft.Outcome> outcome =
        draft.changes() > 0 ? Optional.of(draft.finish()) : Optional.empty();
    return new CommitPlan(confirmed, answers, deferred, outcome);
  }
}
