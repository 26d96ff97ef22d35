package io.okuri.engine.manifest;

import io.okuri.engine.hold.LaneRotation;
import io.okuri.engine.hold.RateWindow;
import io.okuri.engine.jobstate.JobSections;
import io.okuri.engine.value.Bytes;
import io.okuri.engine.value.TimeWindow;
import java.util.Collections;
import java.util.SortedMap;
import java.util.TreeMap;

/**
 * The parts of a manifest that format 2 adds. Each is stored under a tag, and only while it is in
 * use.
 *
 * @param heldBack when nothing is delivered
 * @param carried by tag, the sections of a later release that this one copies without knowing them
 */
public record ManifestSections(
    Totals totals,
    ForwardTable forwards,
    LaneRotation rotation,
    RateWindow rate,
    TimeWindow heldBack,
    JobSections jobs,
    SortedMap<Long, Bytes> carried) {
  public static final ManifestSections NONE =
      new ManifestSections(
          Totals.ZERO,
          ForwardTable.NONE,
          LaneRotation.NONE,
          RateWindow.NONE,
          TimeWindow.NEVER,
          JobSections.NONE,
          new TreeMap<>());

  public ManifestSections {
    carried = Collections.unmodifiableSortedMap(new TreeMap<>(carried));
  }

  public ManifestSections with(Totals changed) {
    return new ManifestSections(changed, forwards, rotation, rate, heldBack, jobs, carried);
  }

  public ManifestSections with(ForwardTable changed) {
    return new ManifestSections(totals, changed, rotation, rate, heldBack, jobs, carried);
  }

  public ManifestSections with(LaneRotation changed) {
    return new ManifestSections(totals, forwards, changed, rate, heldBack, jobs, carried);
  }

  public ManifestSections with(RateWindow changed) {
    return new ManifestSections(totals, forwards, rotation, changed, heldBack, jobs, carried);
  }

  public ManifestSections with(JobSections changed) {
    return new ManifestSections(totals, forwards, rotation, rate, heldBack, changed, carried);
  }

  public ManifestSections heldBackIn(TimeWindow window) {
    return new ManifestSections(totals, forwards, rotation, rate, window, jobs, carried);
  }

  public ManifestSections carrying(SortedMap<Long, Bytes> unknown) {
    return new ManifestSections(totals, forwards, rotation, rate, heldBack, jobs, unknown);
  }
}
