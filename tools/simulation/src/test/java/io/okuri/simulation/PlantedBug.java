package io.okuri.simulation;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import javax.tools.ToolProvider;

/**
 * A protocol bug: one change to one file of the engine, and the rules of which one must notice.
 * White space does not count in the text to replace, which must be there exactly once.
 */
enum PlantedBug {
  ACK_WITHOUT_THE_TOKEN(
      "transition/HoldTable",
      "byToken.getOrDefault(receipt.token(), Set.of())",
      "matching(any -> any.status() instanceof Hold.Claimed)",
      "Fenced"),
  RECEIPT_VALID_BY_TIME(
      "transition/Settle",
      ".claimOf(receipt)",
      ".claimOf(receipt).filter(held -> held.hidden().contains(draft.now()))",
      "Fenced"),
  /** As with a clock that is fast: every upload looks old enough, whatever its epoch. */
  SWEEP_BY_AGE("maintenance/GarbageCollector", "o -> o.epoch() <= fence", "o -> true", "Live"),
  OLD_UPLOAD_ADMITTED(
      "transition/ManifestDraft", "return upload.epoch() >= epoch - 1;", "return true;", "Live"),
  UNKNOWN_READ_AS_REFUSED(
      "commit/Writer",
      "lastFault = unknown.cause();",
      "return completedFuture(false);",
      "One ack",
      "Fenced",
      "Intact"),
  UNKNOWN_READ_AS_APPLIED(
      "commit/Writer", "lastFault = unknown.cause();", "return completedFuture(true);", "Durable"),
  OWN_ECHO_READ_AS_A_LOSS(
      "commit/Writer",
      "if (result instanceof WriteResult.Unknown unknown) {",
      """
      if (result instanceof WriteResult.Refused) {
        return manifests.refresh().thenApply(fresh -> false);
      } else if (result instanceof WriteResult.Unknown unknown) {""",
      "One ack"),
  EVICTION_READ_AS_A_LOSS(
      "commit/Writer",
      "unknown(\"too many other nodes have committed since\")",
      "completedFuture(false)",
      "One ack",
      "Fenced",
      "Intact"),
  FIFO_GROUP_UNLOCKED_EARLY(
      "transition/FreeGroupScan",
      "draft.holds().hasGroup(group)",
      "draft.holds().ofGroup(group).size() > 1",
      "Ordered"),
  FIFO_OLD_HOLDER_NOT_FENCED(
      "transition/FifoSelector", "if (taken > 0) {", "if (false) {", "Ordered"),
  FIFO_GROUP_OVERTAKEN_UNASKED(
      "transition/FifoSelector", "return sqsRules && inFlight", "return inFlight", "Ordered"),
  PURGE_KEEPS_THE_KEYS(
      "transition/LifecycleTransitions",
      "draft.remember(draft.keys().where(DedupTable::mayBeOfMove));",
      "",
      "Deduplicated"),
  FIFO_JOBS_RUN_SIDE_BY_SIDE(
      "worker/TaskQueue", "if (group != DeliveryMetadata.NO_GROUP) {", "if (false) {", "Ordered"),
  FIFO_JOBS_GO_ON_AFTER_A_FAILURE(
      "worker/WorkerLoop", "giveBack(unstartedTasks.removeGroup(task.group()));", "", "Ordered"),
  MOVE_RESETS_THE_SEND_TIME(
      "lane/MessageRecord",
      "sentAt, attributes, group, tenant, priority, moves + 1,",
      "Instant.EPOCH, attributes, group, tenant, priority, moves + 1,",
      "Intact"),
  FIFO_SEND_GOES_ON_AFTER_A_FAILURE(
      "send/ShardProducer", "= removeFollowers(failed);", "= List.of();", "Ordered"),
  MOVE_DEDUPLICATED_BY_ID_ALONE(
      "lane/KeyDigest", ", Long.toString(arriving.moves())", "", "Durable"),
  MOVE_RETIRED_BEFORE_IT_ARRIVES(
      "move/MessageMover",
      "target.accept(load.records()).thenApply(in -> load)",
      "target.accept(load.records()).handle((in, failure) -> load)",
      "Durable"),
  SPILLED_KEYS_FORGOTTEN(
      "read/DedupLookup", "seen.runs(),", "seen.runs().subList(0, 0),", "Deduplicated"),
  RELOCATION_WITHOUT_A_SECOND_LOOK(
      "transition/Relocation",
      "if (standing(draft, source).contains(source.position())) {",
      "if (draft.findLane(source.lane()).isPresent()) {",
      "One ack"),
  LEASE_IGNORED(
      "hold/WorkerLease",
      "return live.contains(now) && tokens.contains(token);",
      "return false;",
      "Timely"),
  STAMP_FROM_THE_FUTURE_BELIEVED(
      "value/TimeWindow",
      "return from <= reading && reading < until;",
      "return !isEmpty() && reading < until;",
      "Live"),
  EMPTY_ANSWERED_FROM_THE_CACHE(
      "receive/PendingReceive", "confirmed.isAfter(began) ? null : began", "null", "Live"),
  LOST_MANIFEST_TAKEN_FOR_ABSENT(
      "storage/LostManifestCheck", "!followed", "true", "Live", "Durable"),
  SALVAGE_MISSES_LATER_EPOCHS(
      "salvage/ManifestRebuilder",
      "QuarantineEntry.lostManifest(epoch)",
      "QuarantineEntry.lostManifest(0)",
      "Salvaged"),
  SALVAGE_SKIPS_SMALL_BATCHES(
      "salvage/ManifestRebuilder",
      "keep ? uploadInlineSegments()",
      "false ? uploadInlineSegments()",
      "Salvaged"),
  SUSPECT_LOTS_NEVER_GROW("receive/PoisonSuspectLimit", "return size;", "return 0;", "Live"),
  PAUSE_NOT_SPREAD("manifest/QueueDefinition", "changed.shards() > 1", "false", "Obedient"),
  SWEEP_SKIPS_LEASES(
      "format/ShardKeys",
      "Stream.of(ObjectId.Kind.values())",
      "Stream.of(ObjectId.Kind.values()).filter(k -> k != ObjectId.Kind.LEASE)",
      "Bounded"),
  ACK_NOT_COUNTED(
      "transition/Settle", "draft.count(Totals.ofAcked(positions.size()));", "", "Counted"),
  REPEAT_COUNTED_AS_SENT(
      "transition/Append",
      "Totals.ofSent(batch.count() - repeated.size())",
      "Totals.ofSent(batch.count())",
      "Counted"),
  UPGRADE_GIVES_NO_GRACE(
      "transition/LifecycleTransitions",
      "next.settings().format() > draft.settings().format()",
      "false",
      "Timely"),
  LEASE_KEEPS_ITS_FIRST_FORMAT(
      "worker/LeaseRenewer",
      "int format = shard.state().settings().format();",
      "int format = writtenFormat > 0 ? writtenFormat : shard.state().settings().format();",
      "Timely"),
  PAUSE_UNDOES_AN_UPGRADE(
      "queue/AdminOperations",
      "settings.withPaused(paused)",
      "settings.withPaused(paused).withFormat(1)",
      "Versioned"),
  FORWARD_APPLIED_TWICE(
      "transition/ApplyOnce",
      "last.get().number() >= id.number()",
      "false",
      "One ack",
      "Fenced",
      "Intact"),
  /** A failure is reported as final while a copy is still with a coordinator. */
  REFUSED_FORWARD_LANDS_LATER(
      "commit/Forwarder",
      "failEach(inDoubt ? unknown(failure) : failure);",
      "failEach(failure);",
      "Intact",
      "Fenced"),
  REPLY_BEFORE_ITS_COMMIT(
      "commit/GroupCommitter",
      "ManifestDraft.Outcome next = plan.next().get();",
      """
      ManifestDraft.Outcome next = plan.next().get();
      plan.answers().stream().filter(a -> a.proposal().kind() == Proposal.Kind.FORWARD).forEach(a -> a.complete().run());""",
      "Durable"),
  /** A copy that was given up is applied after the node's later forwards. */
  FIFO_FORWARDS_OUT_OF_ORDER(
      "transition/ApplyOnce",
      "last.get().number() >= id.number()",
      "last.get().number() == id.number()",
      "Ordered"),
  LIMIT_COUNTS_ONLY_THE_LOG(
      "transition/InFlight",
      "draft.lanes().stream().mapToLong(this::in).sum()",
      "in(draft.log())",
      "Limited"),
  TENANT_LIMIT_SKIPS_SHARED_LANES(
      "transition/TenantLimit", "max < Long.MAX_VALUE && lane.key().isMixed()", "false", "Limited"),
  RATE_FORGETS_EARLIER_CLAIMS(
      "hold/RateWindow", "new ArrayList<>(live().toList())", "new ArrayList<>()", "Limited"),

  HOLD_BACK_IGNORED(
      "transition/Claim", "|| draft.sections().heldBack().contains(draft.now())", "", "Limited"),
  LOW_PRIORITY_STARVES(
      "transition/FairShare",
      "streaks[level] == LaneRotation.RATIO",
      "streaks[level] > LaneRotation.RATIO",
      "Fair"),
  FLOOD_GETS_NO_LANE(
      "transition/LaneRouter",
      "if (!worthIt || taken >= limits.ownLanes()) {",
      "if (taken >= 0) {",
      "Fair"),
  GROUP_LANE_OVERTAKES_THE_LOG(
      "transition/FifoSelector", "!behind.contains(lane.key().group())", "true", "Ordered"),
  SHARED_SEGMENT_DELETED_EARLY(
      "transition/ManifestDraft",
      "extent.isShared() ? droppedShares::add : dropped::add",
      "dropped::add",
      "Live",
      "Durable"),
  SPILLED_RECORDS_FORGOTTEN(
      "read/JobRecordLookup", "run.ids().contains(id) &&", "false &&", "Tracked"),
  SUCCESS_WITHOUT_ITS_RESULT(
      "transition/Settle", "if (resultsLeftOut ||", "if (false &&", "Tracked"),
  SEARCH_TRUSTS_THE_FIRST_ID_OF_A_PAGE(
      "lane/ExtentSummary", "ids = ids.hull(part.ids);", "", "Tracked"),
  CANCELLED_JOB_RETRIED("transition/Settle", "(givesUp ?", "(false ?", "Cancelled"),
  CANCELLED_CLAIM_TAKEN_OVER(
      "transition/Claim",
      "Cancellation.finishAbandoned(draft, inFlight.takeable())",
      "false",
      "Cancelled"),
  CANCEL_LEAVES_THE_MESSAGE(
      "transition/Cancellation",
      "new ArrayList<>(List.of(fresh))",
      "new ArrayList<>()",
      "Cancelled",
      "Tracked"),
  EXPIRED_MESSAGE_DELIVERED(
      "lane/DeliveryMetadata", "job.expiresAt() <= now.toEpochMilli()", "false", "Expired"),
  TICK_FIRED_TWICE(
      "jobstate/ScheduleCursor", "ticks.size() - REMEMBERED", "ticks.size()", "Scheduled"),
  SCHEDULE_WAITS_FOR_A_FUTURE_CURSOR(
      "jobstate/ScheduleCursor", "|| now.plus(TOLERATED_SKEW).isBefore(setAt)", "", "Scheduled");

  private static final Path ENGINE = Path.of("../../okuri-engine/src/main/java/io/okuri/engine");

  private final String file;
  private final String original;
  private final String replacement;
  private final String promises;

  PlantedBug(String file, String original, String replacement, String... promises) {
    this.file = file;
    this.original = original;
    this.replacement = replacement;
    this.promises = String.join("|", promises);
  }

  boolean explains(String violation) {
    return violation.matches("(?s)(" + promises + "):.*");
  }

  /** Writes a patched copy of its file into a directory, and compiles it there. */
  void compileInto(Path directory) throws IOException {
    Path source = ENGINE.resolve(file + ".java");
    Path copy = directory.resolve(source.getFileName());
    Files.writeString(copy, patch(Files.readString(source), original, replacement));
    ByteArrayOutputStream errors = new ByteArrayOutputStream();
    String[] arguments = {
      "-proc:none", "-cp", PatchedSimulator.classPath(), "-d", directory.toString(), copy.toString()
    };
    if (ToolProvider.getSystemJavaCompiler().run(null, errors, errors, arguments) != 0) {
      throw new IllegalStateException(this + " no longer compiles:\n" + errors.toString(UTF_8));
    }
  }

  static String patch(String source, String original, String replacement) {
    Pattern loosely =
        Pattern.compile(
            original
                .chars()
                .filter(c -> c != ' ')
                .mapToObj(c -> Pattern.quote(Character.toString(c)))
                .collect(joining("\\s*")));
    long matches = loosely.matcher(source).results().count();
    if (matches != 1) {
      throw new IllegalStateException(
          "the engine has '%s' %d times, not once: bring the plant up to date"
              .formatted(original, matches));
    }
    return loosely.matcher(source).replaceFirst(Matcher.quoteReplacement(replacement));
  }
}
