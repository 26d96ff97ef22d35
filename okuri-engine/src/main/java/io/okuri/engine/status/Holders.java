package io.okuri.engine.status;

import static io.okuri.Finding.Severity.FAILURE;
import static io.okuri.Finding.Severity.OK;
import static io.okuri.Finding.Severity.WARNING;

import io.okuri.Finding;
import io.okuri.engine.model.Hold;
import io.okuri.engine.model.Letter;
import io.okuri.engine.model.Limits;
import io.okuri.engine.model.Positions;
import io.okuri.engine.model.ShardState;
import io.okuri.engine.shard.Shard;
import io.okuri.engine.transition.Census;
import io.okuri.engine.transition.Library;
import io.okuri.engine.transition.Reading;
import io.okuri.engine.transition.StarvedGroup;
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

/** What one manifest's holds say: who has what, which groups wait, and whether there is room. */
final class Holders {
  private static final int GROUPS_SHOWN = 10;

  /** A message that waits for a retry is worth a word once it has been unfinished for this long. */
  private static final Duration LONG_RETRY = Duration.ofMinutes(1);

  private final Shard shard;
  private final ShardState state;
  private final Library library;
  private final Instant now;
  private final Census census;

  Holders(Shard shard, ShardState state, Library library) {
    this.shard = shard;
    this.state = state;
    this.library = library;
    this.now = shard.node().ports().now();
    this.census = new Census(state, now, library);
  }

  List<Finding> findings() {
    List<Finding> findings = new ArrayList<>();
    if (!shard.committer().draft(state, library).hasRoomForNewClaim()) {
      findings.add(
          new Finding(
              FAILURE,
              "cap",
              "the manifest is at its cap, with %d separate claims and waits. New claims wait until some are settled"
                  .formatted(state.holds().size())));
    }
    if (state.keys().liveAt(now).runs().size() >= Limits.KEY_RUNS) {
      findings.add(
          new Finding(
              FAILURE,
              "dedup keys",
              "the shard holds as many as it can, so sends that have one fail until some expire"));
    }
    Map<Long, List<Hold>> byWriter = new TreeMap<>();
    for (Hold hold : state.holds().keySet()) {
      if (hold.status() instanceof Hold.Claimed claimed) {
        byWriter.computeIfAbsent(claimed.holder().writer(), w -> new ArrayList<>()).add(hold);
      }
    }
    Library.forEach(
        byWriter.entrySet(), entry -> findings.add(holder(entry.getKey(), entry.getValue())));
    if (state.settings().fifo()) {
      blockedGroups(findings);
      StarvedGroup.find(state, library).map(Holders::starved).ifPresent(findings::add);
    } else {
      longRetry().ifPresent(findings::add);
    }
    return findings;
  }

  private Optional<Finding> longRetry() {
    return census
        .oldestDelivered(hold -> hold.status() instanceof Hold.Waiting && !hold.hidden().isEmpty())
        .filter(oldest -> census.unfinishedFor(oldest).compareTo(LONG_RETRY) >= 0)
        .map(
            oldest ->
                new Finding(
                    WARNING,
                    "retries",
                    "message %s has been unfinished for %s, and waits for another try. Its handler fails, or keeps putting it off"
                        .formatted(
                            oldest.letter().id(), Words.about(census.unfinishedFor(oldest)))));
  }

  private static Finding starved(Letter first) {
    return new Finding(
        WARNING,
        "starved group",
        "group %s is not delivered, since a claim looks through %d waiting messages, and a few other groups have more than that ahead of it"
            .formatted(Words.quoted(first.group().orElse("")), Limits.LOOK_AHEAD));
  }

  private Finding holder(long writer, List<Hold> claims) {
    List<Hold> kept = claims.stream().filter(census::isKept).toList();
    if (kept.isEmpty()) {
      return new Finding(
          WARNING,
          "expired claim",
          "%s let its claim on %s expire, and no receiver has taken over yet"
              .formatted(nameOf(writer), Words.messages(size(claims))));
    }
    Hold oldest = Collections.min(kept, Comparator.comparing(Holders::since));
    String holds =
        "%s holds %s, the oldest for %s"
            .formatted(
                nameOf(writer), Words.messages(size(kept)), Words.between(since(oldest), now));
    if (!isOverlong(oldest)) {
      return new Finding(OK, "holder", holds);
    }
    String how =
        oldest.hidden().contains(now)
            ? "and has it hidden for " + Words.between(now, oldest.hidden().end()) + " more"
            : "and keeps renewing its lease";
    String which = firstOf(oldest).map(letter -> " (" + letter.id() + ")").orElse("");
    return new Finding(
        WARNING,
        "slow holder",
        "%s%s, which is past the visibility timeout, %s. If it has hung, stop it"
            .formatted(holds, which, how));
  }

  private void blockedGroups(List<Finding> findings) {
    Map<Long, Hold> blockers = new LinkedHashMap<>();
    state.holds().keySet().stream()
        .filter(hold -> census.isKept(hold) && !hold.isLeaving())
        .filter(hold -> hold.status() instanceof Hold.Waiting || isOverlong(hold))
        .sorted(Comparator.comparingLong(hold -> positionsOf(hold).first()))
        .forEach(hold -> blockers.putIfAbsent(hold.group(), hold));
    Library.forEach(
        blockers.values().stream().limit(GROUPS_SHOWN).toList(),
        hold -> findings.add(blocked(hold)));
    if (blockers.size() > GROUPS_SHOWN) {
      findings.add(
          new Finding(
              WARNING,
              "blocked group",
              blockers.size() - GROUPS_SHOWN + " more groups are blocked"));
    }
    if (!blockers.isEmpty() && state.log().fresh().size() > Limits.LOOK_AHEAD) {
      findings.add(
          new Finding(
              WARNING,
              "look-ahead",
              "a claim looks through %d waiting messages. If blocked groups have that many, they hold up the rest"
                  .formatted(Limits.LOOK_AHEAD)));
    }
  }

  private Finding blocked(Hold hold) {
    String why =
        hold.status() instanceof Hold.Claimed claimed
            ? "%s has held for %s"
                .formatted(nameOf(claimed.holder().writer()), Words.between(claimed.since(), now))
            : "is retried in %s, after attempt %d"
                .formatted(Words.between(now, hold.hidden().end()), hold.attempts());
    String who =
        firstOf(hold)
            .map(
                l ->
                    "group %s waits for message %s"
                        .formatted(Words.quoted(l.group().orElse("")), l.id()))
            .orElse("a group waits for a damaged message");
    return new Finding(WARNING, "blocked group", who + ", which " + why);
  }

  private boolean isOverlong(Hold claim) {
    return !claim.hidden().contains(now)
        || since(claim).plus(state.settings().visibility()).isBefore(now);
  }

  private Optional<Letter> firstOf(Hold hold) {
    return Reading.of(state.lane(hold.lane()).orElseThrow(), positionsOf(hold).take(1), library)
        .found()
        .stream()
        .map(Reading.Found::letter)
        .findFirst();
  }

  private String nameOf(long writer) {
    return shard.ring().head().orElseThrow().history().writers().stream()
        .filter(commit -> commit.writer() == writer && !commit.name().isEmpty())
        .map(commit -> "node " + Words.quoted(commit.name()))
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
