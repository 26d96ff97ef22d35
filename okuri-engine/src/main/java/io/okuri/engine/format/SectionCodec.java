package io.okuri.engine.format;

import io.okuri.Message;
import io.okuri.engine.hold.CancelMarks;
import io.okuri.engine.hold.LaneRotation;
import io.okuri.engine.hold.RateWindow;
import io.okuri.engine.hold.RetryErrors;
import io.okuri.engine.jobstate.JobSections;
import io.okuri.engine.manifest.ForwardRecord;
import io.okuri.engine.manifest.ForwardTable;
import io.okuri.engine.manifest.ManifestSections;
import io.okuri.engine.manifest.Totals;
import io.okuri.engine.value.Bytes;
import io.okuri.engine.value.TimeWindow;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** A manifest's tagged sections, which let a later release add a feature without a new format. */
final class SectionCodec {
  /** One section: which part of the sections it is, and its content. */
  private record Section<T>(
      long tag,
      Function<ManifestSections, T> part,
      BiFunction<ManifestSections, T, ManifestSections> with,
      BiConsumer<ByteWriter, T> writer,
      Function<ByteReader, T> reader) {
    Optional<Bytes> encode(ManifestSections sections) {
      T value = part.apply(sections);
      if (value.equals(part.apply(ManifestSections.NONE))) {
        return Optional.empty();
      }
      ByteWriter out = new ByteWriter(256);
      writer.accept(out, value);
      return Optional.of(out.bytes());
    }

    ManifestSections decodeInto(ManifestSections sections, ByteReader in) {
      T value = reader.apply(in);
      in.requireEnd();
      return with.apply(sections, value);
    }
  }

  /** Those that name objects, or that a node would break a promise by ignoring. */
  private static final Set<Long> REQUIRED = Set.of(6L, 7L, 9L);

  private static final List<Section<?>> KNOWN =
      List.of(
          new Section<Totals>(
              1,
              ManifestSections::totals,
              ManifestSections::with,
              SectionCodec::write,
              SectionCodec::totals),
          new Section<ForwardTable>(
              2,
              ManifestSections::forwards,
              ManifestSections::with,
              SectionCodec::write,
              SectionCodec::forwards),
          new Section<LaneRotation>(
              3,
              ManifestSections::rotation,
              ManifestSections::with,
              SectionCodec::write,
              SectionCodec::rotation),
          new Section<RateWindow>(
              4,
              ManifestSections::rate,
              ManifestSections::with,
              SectionCodec::write,
              SectionCodec::rate),
          new Section<TimeWindow>(
              5,
              ManifestSections::heldBack,
              ManifestSections::heldBackIn,
              ValueCodec::write,
              ValueCodec::window),
          ofJobs(
              6,
              JobSections::records,
              JobSections::with,
              JobRecordCodec::write,
              JobRecordCodec::read),
          ofJobs(
              7,
              JobSections::cancelled,
              JobSections::with,
              (out, marks) -> ValueCodec.write(out, marks.byToken()),
              in -> new CancelMarks(ValueCodec.positionsByNumber(in))),
          ofJobs(
              8, JobSections::errors, JobSections::with, SectionCodec::write, SectionCodec::errors),
          ofJobs(
              9,
              JobSections::schedules,
              JobSections::withSchedules,
              ScheduleCodec::write,
              ScheduleCodec::read));

  private SectionCodec() {}

  static void write(ByteWriter out, ManifestSections sections) {
    SortedMap<Long, Bytes> byTag = new TreeMap<>(sections.carried());
    KNOWN.forEach(
        known -> known.encode(sections).ifPresent(bytes -> byTag.put(known.tag(), bytes)));
    out.list(
        byTag.entrySet(),
        section -> {
          out.varint(section.getKey());
          out.optional(
              Optional.of("0.2").filter(since -> REQUIRED.contains(section.getKey())), out::text);
          out.sized(section.getValue());
        });
  }

  static ManifestSections read(String key, ByteReader in) {
    ManifestSections sections = ManifestSections.NONE;
    SortedMap<Long, Bytes> carried = new TreeMap<>();
    long lastTag = 0;
    for (int left = in.count(); left > 0; left--) {
      long tag = in.varint();
      in.require(tag > lastTag, "its sections are out of order");
      lastTag = tag;
      Optional<String> requiredSince = in.optional(in::text);
      Bytes payload = in.sized();
      Optional<Section<?>> known = KNOWN.stream().filter(section -> section.tag() == tag).findAny();
      if (known.isPresent()) {
        sections = known.get().decodeInto(sections, new ByteReader(key, payload));
      } else if (requiredSince.isPresent()) {
        throw ObjectFrame.tooNew(
            key + " uses a feature that this node does not know (section " + tag + ")",
            requiredSince.get());
      } else {
        carried.put(tag, payload);
      }
    }
    return sections.carrying(carried);
  }

  private static <T> Section<T> ofJobs(
      long tag,
      Function<JobSections, T> part,
      BiFunction<JobSections, T, JobSections> with,
      BiConsumer<ByteWriter, T> writer,
      Function<ByteReader, T> reader) {
    return new Section<>(
        tag,
        all -> part.apply(all.jobs()),
        (all, value) -> all.with(with.apply(all.jobs(), value)),
        writer,
        reader);
  }

  private static void write(ByteWriter out, Totals totals) {
    LongStream.of(totals.sent(), totals.acked(), totals.failedAttempts(), totals.deadLettered())
        .forEach(out::varint);
  }

  private static Totals totals(ByteReader in) {
    return new Totals(in.varint(), in.varint(), in.varint(), in.varint());
  }

  private static void write(ByteWriter out, ForwardTable forwards) {
    out.list(
        forwards.records(),
        record -> {
          out.i64(record.node());
          out.varint(record.number());
          out.varint(record.token());
          ValueCodec.write(out, record.live());
          out.text(record.name());
          out.sized(record.outcome());
        });
    out.varint(forwards.remembersFrom());
  }

  private static ForwardTable forwards(ByteReader in) {
    return new ForwardTable(
        in.list(
            () ->
                new ForwardRecord(
                    in.i64(),
                    in.varint(),
                    in.varint(),
                    ValueCodec.window(in),
                    in.text(),
                    Bytes.wrap(in.sized().copy()))),
        in.varint());
  }

  private static void write(ByteWriter out, LaneRotation rotation) {
    out.list(rotation.order(), key -> LaneCodec.write(out, key));
    rotation.streaks().forEach(out::varint);
    out.varint(rotation.quietStreak());
  }

  private static LaneRotation rotation(ByteReader in) {
    return new LaneRotation(
        in.list(() -> LaneCodec.key(in)),
        Stream.generate(() -> in.atMost(LaneRotation.RATIO))
            .limit(Message.LOWEST_PRIORITY)
            .toList(),
        in.atMost(LaneRotation.RATIO));
  }

  private static void write(ByteWriter out, RateWindow window) {
    out.list(
        window.entries(),
        entry -> {
          out.signed(entry.stamp());
          out.varint(entry.count());
        });
    out.list(
        window.lags(),
        lag -> {
          out.i64(lag.writer());
          out.varint(lag.millis());
        });
  }

  private static RateWindow rate(ByteReader in) {
    return new RateWindow(
        in.list(() -> new RateWindow.Entry(in.signed(), in.atMost(Integer.MAX_VALUE))),
        in.list(() -> new RateWindow.Lag(in.i64(), in.varint())));
  }

  private static void write(ByteWriter out, RetryErrors errors) {
    out.list(
        errors.entries(),
        entry -> {
          out.varint(entry.lane());
          ValueCodec.write(out, entry.positions());
          out.text(entry.error());
        });
  }

  private static RetryErrors errors(ByteReader in) {
    return new RetryErrors(
        in.list(() -> new RetryErrors.Entry(in.varint(), ValueCodec.positions(in), in.text())));
  }
}
