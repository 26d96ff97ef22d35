package io.okuri.engine.format;

import io.okuri.engine.jobstate.JobRecord;
import io.okuri.engine.jobstate.JobRecordRun;
import io.okuri.engine.jobstate.JobRecords;
import io.okuri.engine.jobstate.JobResult;
import io.okuri.engine.value.Bytes;
import io.okuri.engine.value.Formats;
import io.okuri.engine.value.IdRange;
import io.okuri.engine.value.JobIds;
import io.okuri.engine.value.JobKey;
import io.okuri.engine.value.ObjectId;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Optional;
import java.util.UUID;
import java.util.function.Function;

/** Job records: as manifests hold them, and as runs do, in blocks behind a framed index. */
public final class JobRecordCodec {
  public static final RunCodec<List<JobRecordRun.IndexedBlock>, JobRecord> RUNS =
      new RunCodec<>(
          ObjectFrame.RECORDS,
          (in, nextBlock) ->
              in.list(() -> new JobRecordRun.IndexedBlock(in.uuid(), nextBlock.get())),
          index -> index.stream().map(JobRecordRun.IndexedBlock::block).toList(),
          JobRecordCodec::records);

  /** Each is stored as its index here. */
  private static final List<JobRecord.Outcome> OUTCOMES =
      List.of(
          JobRecord.Outcome.SUCCEEDED,
          JobRecord.Outcome.FAILED,
          JobRecord.Outcome.CANCELLED,
          JobRecord.Outcome.EXPIRED,
          JobRecord.Outcome.MOVED);

  private static final int HAS_MOVES = 1;
  private static final int HAS_START = 2;
  private static final int HAS_ERROR = 4;
  private static final int HAS_TARGET = 8;
  private static final int HAS_RESULT = 16;
  private static final int HAS_UPLOAD = 32;

  private JobRecordCodec() {}

  /** A run that has been encoded, and what the manifest is to say of it once it has a place. */
  public record Encoded(Bytes bytes, Function<ObjectId, JobRecordRun> storedAs) {}

  /** Encodes at least one record. Those of one id share a block. */
  public static Encoded encode(List<JobRecord> records, int blockBytes) {
    List<List<JobRecord>> blocks = new ArrayList<>();
    long bytes = blockBytes;
    UUID last = null;
    for (JobRecord record :
        records.stream().sorted(Comparator.comparing(r -> r.key().id())).toList()) {
      if (bytes >= blockBytes && !record.key().id().equals(last)) {
        blocks.add(new ArrayList<>());
        bytes = 0;
      }
      blocks.get(blocks.size() - 1).add(record);
      bytes += record.bytes();
      last = record.key().id();
    }
    ByteWriter index = new ByteWriter(24 * blocks.size() + 8);
    ByteWriter body = new ByteWriter(blockBytes * blocks.size());
    index.list(
        blocks,
        block -> {
          index.uuid(block.get(0).key().id());
          RunCodec.writeBlock(index, body, out -> write(out, block));
        });
    Bytes frame = ObjectFrame.RECORDS.wrap(Formats.V2, index);
    Bytes run = RunCodec.join(frame, body);
    int count = records.size();
    IdRange ids =
        IdRange.of(records.stream().mapToLong(record -> JobIds.timeOf(record.key().id())));
    LongSummaryStatistics finishes =
        records.stream()
            .mapToLong(record -> record.finishedAt().toEpochMilli())
            .summaryStatistics();
    Optional<Long> firstResultEpoch = JobRecords.resultEpochsOf(records).min(Long::compare);
    return new Encoded(
        run,
        object ->
            new JobRecordRun(
                object,
                count,
                run.length(),
                frame.length(),
                ObjectFrame.checksumOf(frame),
                ids,
                Instant.ofEpochMilli(finishes.getMin()),
                Instant.ofEpochMilli(finishes.getMax()),
                firstResultEpoch));
  }

  /** An upload of results: an empty frame, and then these back to back. */
  public static Bytes encodeResults(List<Bytes> results) {
    Bytes frame = ObjectFrame.RESULTS.wrap(Formats.V2, new ByteWriter(0));
    ByteWriter out =
        new ByteWriter(frame.length() + results.stream().mapToInt(Bytes::length).sum());
    out.raw(frame.buffer());
    results.forEach(result -> out.raw(result.buffer()));
    return out.bytes();
  }

  public static void write(ByteWriter out, JobResult result) {
    out.flag(result instanceof JobResult.Uploaded);
    writeContent(out, result);
  }

  public static JobResult result(ByteReader in) {
    return result(in, in.flag());
  }

  static void write(ByteWriter out, JobRecords records) {
    write(out, records.recent());
    out.list(records.runs(), run -> write(out, run));
    ValueCodec.write(out, records.resultEpochs());
  }

  static JobRecords read(ByteReader in) {
    return new JobRecords(records(in), in.list(() -> run(in)), ValueCodec.positions(in));
  }

  private static void write(ByteWriter out, List<JobRecord> records) {
    TextTable errors = new TextTable();
    out.list(
        records,
        record -> {
          out.u8(
              (record.key().moves() > 0 ? HAS_MOVES : 0)
                  | (record.startedAt().isPresent() ? HAS_START : 0)
                  | (record.error().isPresent() ? HAS_ERROR : 0)
                  | (record.target().isPresent() ? HAS_TARGET : 0)
                  | (record.result().isPresent() ? HAS_RESULT : 0)
                  | (record.resultObject().isPresent() ? HAS_UPLOAD : 0));
          out.instant(record.finishedAt());
          out.uuid(record.key().id());
          if (record.key().moves() > 0) {
            out.varint(record.key().moves());
          }
          out.choice(record.outcome(), OUTCOMES);
          out.varint(record.attempts());
          record
              .startedAt()
              .ifPresent(
                  start -> out.signed(record.finishedAt().toEpochMilli() - start.toEpochMilli()));
          record.error().ifPresent(error -> errors.write(out, error));
          record.target().ifPresent(target -> out.text(target.value()));
          record.result().ifPresent(result -> writeContent(out, result));
        });
  }

  private static List<JobRecord> records(ByteReader in) {
    TextTable errors = new TextTable();
    return in.list(
        () -> {
          int flags = in.atMost(2 * HAS_UPLOAD - 1);
          Instant finishedAt = in.instant();
          return new JobRecord(
              new JobKey(in.uuid(), (flags & HAS_MOVES) != 0 ? in.varint() : 0),
              in.choice(OUTCOMES),
              in.atMost(Integer.MAX_VALUE),
              (flags & HAS_START) != 0
                  ? Optional.of(finishedAt.minusMillis(in.signed()))
                  : Optional.empty(),
              finishedAt,
              (flags & HAS_ERROR) != 0 ? Optional.of(errors.read(in)) : Optional.empty(),
              (flags & HAS_TARGET) != 0 ? Optional.of(in.queueName()) : Optional.empty(),
              (flags & HAS_RESULT) != 0
                  ? Optional.of(result(in, (flags & HAS_UPLOAD) != 0))
                  : Optional.empty());
        });
  }

  private static void writeContent(ByteWriter out, JobResult result) {
    if (result instanceof JobResult.Uploaded uploaded) {
      ValueCodec.write(out, uploaded.object());
      out.varint(uploaded.offset());
      out.varint(uploaded.length());
      out.i32(uploaded.checksum());
    } else {
      out.sized(((JobResult.Inline) result).value());
    }
  }

  private static JobResult result(ByteReader in, boolean uploaded) {
    return uploaded
        ? new JobResult.Uploaded(
            ValueCodec.objectId(in, ObjectId.Kind.RESULTS),
            ExtentCodec.size(in),
            ExtentCodec.size(in),
            in.i32())
        : new JobResult.Inline(in.sized());
  }

  private static void write(ByteWriter out, JobRecordRun run) {
    RunCodec.writeReference(out, run);
    ValueCodec.write(out, run.ids());
    out.instant(run.firstFinish());
    out.instant(run.lastFinish());
    out.optional(run.firstResultEpoch(), out::varint);
  }

  private static JobRecordRun run(ByteReader in) {
    return new JobRecordRun(
        ValueCodec.objectId(in, ObjectId.Kind.RECORDS),
        ExtentCodec.size(in),
        ExtentCodec.size(in),
        ExtentCodec.size(in),
        in.i32(),
        ValueCodec.ids(in),
        in.instant(),
        in.instant(),
        in.optional(in::varint));
  }
}
