package io.okuri.engine.commit;

import io.okuri.engine.read.LoadedObjectReader;
import io.okuri.engine.storage.ManifestStore;
import io.okuri.engine.transition.ManifestDraft;
import io.okuri.engine.transition.ManifestFullException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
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

  long count(Proposal.Kind kind) {
    return answers.stream().filter(answer -> answer.proposal().kind() == kind).count();
  }

  /** How many of the answers changed the draft. */
  long changes() {
    return answers.stream().filter(Proposal.Answer::changedDraft).count();
  }

  /**
   * Applies the proposals, claims last, so that those can take what the others add or free.
   *
   * @param riders given a draft that is going to be committed, the proposals that join it
   */
  static CommitPlan of(
      List<Proposal<?>> waiting,
      ManifestStore.Mark confirmed,
      Supplier<ManifestDraft> drafts,
      Function<ManifestDraft, List<Proposal<?>>> riders) {
    List<Proposal<?>> proposals = new ArrayList<>(waiting);
    proposals.sort(Comparator.comparing(proposal -> proposal.kind() == Proposal.Kind.CLAIM));
    boolean ridersAsked = false;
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
      if (next == proposals.size() && draft.changes() > 0 && !ridersAsked) {
        ridersAsked = true;
        proposals.addAll(riders.apply(draft));
      }
    }
    Optional<ManifestDraft.Outcome> outcome =
        draft.changes() > 0 ? Optional.of(draft.finish()) : Optional.empty();
    return new CommitPlan(confirmed, answers, deferred, outcome);
  }
}
