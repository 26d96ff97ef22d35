package io.okuri.engine.format;

import io.okuri.engine.model.Bytes;
import io.okuri.engine.model.ForwardRecord;
import io.okuri.engine.model.ForwardTable;
import io.okuri.engine.model.ManifestSections;
import io.okuri.engine.model.Totals;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.LongStream;

/** A manifest's tagged sections, which let a later release add a feature without a new format. */
final class SectionCodec {
  private static final long TOTALS = 1;
  private static final long FORWARDS = 2;

  private SectionCodec() {}

  static void write(ByteWriter out, ManifestSections sections) {
    SortedMap<Long, Bytes> byTag = new TreeMap<>(sections.carried());
    Totals totals = sections.totals();
    if (!totals.equals(Totals.ZERO)) {
      ByteWriter payload = new ByteWriter(32);
      LongStream.of(totals.sent(), totals.acked(), totals.failed(), totals.deadLettered())
          .forEach(payload::varint);
      byTag.put(TOTALS, payload.bytes());
    }
    if (!sections.forwards().equals(ForwardTable.NONE)) {
      byTag.put(FORWARDS, encode(sections.forwards()));
    }
    out.list(
        byTag.entrySet(),
        section -> {
          out.varint(section.getKey());
          out.flag(false); // No section of this release is required.
          out.sized(section.getValue());
        });
  }

  static ManifestSections read(String key, ByteReader in) {
    Totals totals = Totals.ZERO;
    ForwardTable forwards = ForwardTable.NONE;
    SortedMap<Long, Bytes> carried = new TreeMap<>();
    long lastTag = 0;
    for (int left = in.count(); left > 0; left--) {
      long tag = in.varint();
      in.require(tag > lastTag, "its sections are out of order");
      lastTag = tag;
      Optional<String> requiredSince = in.optional(in::text);
      Bytes payload = in.sized();
      if (tag == TOTALS) {
        ByteReader counts = new ByteReader(key, payload);
        totals = new Totals(counts.varint(), counts.varint(), counts.varint(), counts.varint());
        counts.requireEnd();
      } else if (tag == FORWARDS) {
        forwards = forwards(new ByteReader(key, payload));
      } else if (requiredSince.isPresent()) {
        throw ObjectFrame.tooNew(
            key + " uses a feature that this node does not know (section " + tag + ")",
            requiredSince.get());
      } else {
        carried.put(tag, payload);
      }
    }
    return new ManifestSections(totals, forwards, carried);
  }

  private static Bytes encode(ForwardTable forwards) {
    ByteWriter out = new ByteWriter(64 * forwards.records().size() + 16);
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
    return out.bytes();
  }

  private static ForwardTable forwards(ByteReader in) {
    ForwardTable forwards =
        new ForwardTable(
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
    in.requireEnd();
    return forwards;
  }
}
