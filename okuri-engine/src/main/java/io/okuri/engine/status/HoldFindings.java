package io.okuri.engine.status;

import static io.okuri.Finding.Severity.FAILURE;
import static io.okuri.Finding.Severity.OK;
import static io.okuri.Finding.Severity.WARNING;

import io.okuri.Finding;
import io.okuri.engine.context.NodeContext;
import io.okuri.engine.hold.Hold;
import io.okuri.engine.hold.HoldOwner;
import io.okuri.engine.lane.MessageRecord;
import io.okuri.engine.lane.SizeLimits;
import io.okuri.engine.manifest.CommitRecord;
import io.okuri.engine.manifest.ForwardRecord;
import io.okuri.engine.manifest.ManifestState;
import io.okuri.engine.read.LoadedObjectReader;
import io.okuri.engine.read.MessageCounts;
import io.okuri.engine.read.RecordReadResult;
import io.okuri.engine.shard.Shard;
import io.okuri.engine.transition.ManifestDraft;
import io.okuri.engine.value.Positions;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HexFormat;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.stream.Stream;

/** What one manifest's holds say: who has what, which groups wait, and whether there is room. */
final class HoldFindings {
  private static final int GROUPS_SHOWN = 10;

  /** A message that waits for a retry is worth a word once it has been unfinished for this long. */
  private static final Duration LONG_RETRY = Duration.ofMinutes(1);

  private final Shard shard;
  private final SizeLimits limits;
  private final ManifestState state;
  private final LoadedObjectReader reader;
  private final Instant now;
  private final MessageCounts counts;

  HoldFindings(NodeContext node, Shard shard, ManifestState state, LoadedObjectReader reader) {
    this.limits = node.limits();
    this.shard = shard;
    this.state = state;
    this.reader = reader;
    this.now = node.ports().now();
    this.counts = new MessageCounts(state, now, reader);
  }

  List<Finding> findings() {
    List<Finding> findings = new ArrayList<>();
    if (!new ManifestDraft(state, reader, limits, now, shard.writerId()).hasRoomForNewClaim()) {
      findings.add(
          new Finding(
              FAILURE,
              "cap",
              "the manifest is at its cap, with %d separate claims and waits. New claims wait until some are settled"
                  .formatted(state.holds().size())));
    }
    if (state.keys().liveAt(now).runs().size() >= SizeLimits.KEY_RUNS) {
      findings.add(
          new Finding(
              FAILURE,
              "dedup keys",
              "the shard holds as many as it can, so sends that have one fail until some expire"));
    }
    if (state.jobs().records().runs().size() >= SizeLimits.RECORD_RUNS) {
      findings.add(
          new Finding(
              WARNING,
              "job records",
              "the shard holds as many as it can, so the oldest are forgotten early. Lower the time to keep them"));
    }
    Map<Long, List<Hold>> byWriter = new TreeMap<>();
    for (Hold hold : state.holds().keySet()) {
      if (hold.status() instanceof Hold.Claimed claimed) {
        byWriter.computeIfAbsent(claimed.holder().writer(), w -> new ArrayList<>()).add(hold);
      }
    }
    LoadedObjectReader.forEach(
        byWriter.entrySet(), entry -> findings.add(holder(entry.getKey(), entry.getValue())));
    if (state.settings().fifo()) {
      blockedGroups(findings);
      StarvedGroupScan.find(state, reader).map(HoldFindings::starved).ifPresent(findings::add);
    } else {
      longRetry().ifPresent(findings::add);
    }
    return findings;
  }

  private Optional<Finding> longRetry() {
    return counts
        .oldestDelivered(hold -> hold.status() instanceof Hold.Waiting && !hold.hidden().isEmpty())
        .filter(oldest -> counts.unfinishedFor(oldest).compareTo(LONG_RETRY) >= 0)
        .map(
            oldest ->
                new Finding(
                    WARNING,
                    "retries",
                    "message %s has been unfinished for %s, and waits for another try. Its handler fails, or keeps putting it off"
                        .formatted(
                            oldest.record().id(),
                            FindingText.about(counts.unfinishedFor(oldest)))));
  }

  private static Finding starved(MessageRecord first) {
    return new Finding(
        WARNING,
        "starved group",
        "group %s is not delivered, since a claim looks through %d waiting messages, and a few other groups have more than that ahead of it"
            .formatted(FindingText.quoted(first.group().orElse("")), SizeLimits.LOOK_AHEAD));
  }

  private Finding holder(long writer, List<Hold> claims) {
    List<Hold> kept = claims.stream().filter(counts::isKept).toList();
    if (kept.isEmpty()) {
      return new Finding(
          WARNING,
          "expired claim",
          "%s let its claim on %s expire, and no receiver has taken over yet"
              .formatted(nameOf(writer), FindingText.messages(size(claims))));
    }
    Hold oldest = Collections.min(kept, Comparator.comparing(HoldFindings::since));
    String holds =
        "%s holds %s, the oldest for %s"
            .formatted(
                nameOf(writer),
                FindingText.messages(size(kept)),
                FindingText.between(since(oldest), now));
    if (!isOverlong(oldest)) {
      return new Finding(OK, "holder", holds);
    }
    String how =
        oldest.hidden().contains(now)
            ? "and has it hidden for " + FindingText.between(now, oldest.hidden().end()) + " more"
            : "and keeps renewing its lease";
    String which = firstOf(oldest).map(record -> " (" + record.id() + ")").orElse("");
    return new Finding(
        WARNING,
        "slow holder",
        "%s%s, which is past the visibility timeout, %s. If it has hung, stop it"
            .formatted(holds, which, how));
  }

  private void blockedGroups(List<Finding> findings) {
    Map<Long, Hold> blockers = new LinkedHashMap<>();
    state.holds().keySet().stream()
        .filter(hold -> counts.isKept(hold) && !hold.isLeaving())
        .filter(hold -> hold.status() instanceof Hold.Waiting || isOverlong(hold))
        .sorted(Comparator.comparingLong(hold -> positionsOf(hold).first()))
        .forEach(hold -> blockers.putIfAbsent(hold.group(), hold));
    LoadedObjectReader.forEach(
        blockers.values().stream().limit(GROUPS_SHOWN).toList(),
        hold -> findings.add(blocked(hold)));
    if (blockers.size() > GROUPS_SHOWN) {
      findings.add(
          new Finding(
              WARNING,
              "blocked group",
              blockers.size() - GROUPS_SHOWN + " more groups are blocked"));
    }
    if (!blockers.isEmpty() && state.log().fresh().size() > SizeLimits.LOOK_AHEAD) {
      findings.add(
          new Finding(
              WARNING,
              "look-ahead",
              "a claim looks through %d waiting messages of groups that have no lane of their own. If blocked groups have that many, they hold up the rest"
                  .formatted(SizeLimits.LOOK_AHEAD)));
    }
  }

  private Finding blocked(Hold hold) {
    String why =
        hold.status()
            .match(
                claimed ->
                    "%s has held for %s"
                        .formatted(
                            nameOf(claimed.holder().writer()),
                            FindingText.between(claimed.since(), now)),
                waiting ->
                    "is retried in %s, after attempt %d"
                        .formatted(FindingText.between(now, hold.hidden().end()), hold.attempts()),
                leaving -> "is on its way to " + leaving.target());
    String who =
        firstOf(hold)
            .map(
                l ->
                    "group %s waits for message %s"
                        .formatted(FindingText.quoted(l.group().orElse("")), l.id()))
            .orElse("a group waits for a damaged message");
    return new Finding(WARNING, "blocked group", who + ", which " + why);
  }

  private boolean isOverlong(Hold claim) {
    return !claim.hidden().contains(now)
        || since(claim).plus(state.settings().visibility()).isBefore(now);
  }

  private Optional<MessageRecord> firstOf(Hold hold) {
    return RecordReadResult.of(
            state.lane(hold.lane()).orElseThrow(), positionsOf(hold).take(1), reader)
        .found()
        .stream()
        .map(RecordReadResult.Found::record)
        .findFirst();
  }

  private String nameOf(long writer) {
    return Stream.concat(
            shard.head().orElseThrow().history().writers().stream()
                .filter(commit -> HoldOwner.isOfWriter(writer, commit.writer()))
                .map(CommitRecord::name),
            state.sections().forwards().records().stream()
                .filter(forward -> HoldOwner.isOfWriter(writer, forward.node()))
                .map(ForwardRecord::name))
        .filter(name -> !name.isEmpty())
        .map(name -> "node " + FindingText.quoted(name))
        .findFirst()
        .orElse("node " + HexFormat.of().toHexDigits(writer));
  }

  private long size(List<Hold> holds) {
    return holds.stream().mapToLong(hold -> positionsOf(hold).size()).sum();
  }

  private Positions positionsOf(Hold hold) {
    return state.holds().getOrDefault(hold, Positions.NONE);
  }

  private static Instant since(Hold claim) {
    return ((Hold.Claimed) claim.status()).since();
  }
}
