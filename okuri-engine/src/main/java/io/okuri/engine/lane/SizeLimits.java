package io.okuri.engine.lane;

import java.util.List;

/**
 * The sizes that keep a manifest and a node bounded. None is part of the format, so tests can
 * shrink them until rare paths are common.
 *
 * @param batchBytes a batch of sends is full at this size
 * @param batchMessages or with this many messages
 * @param batchKeys or with this many dedup keys
 * @param sealBytes inline segments are sealed into an object when they add up to this
 * @param pageExtents how many extents a page takes over from the manifest
 * @param mergeLanes how many delay lanes of like size are merged into one
 * @param claimBytes how much of the manifest holds may fill before new claims wait
 * @param writers how many recent writers a manifest remembers, beside the busy ones
 */
public record SizeLimits(
    int batchBytes,
    int batchMessages,
    int batchKeys,
    int sealBytes,
    int pageExtents,
    int mergeLanes,
    int claimBytes,
    int writers) {
  public static final SizeLimits STANDARD =
      new SizeLimits(4 << 20, 10_000, 1024, 64 << 10, 64, 16, 384 << 10, 64);

  /** How many waiting messages of the log a FIFO claim looks at to find a group that is free. */
  public static final int LOOK_AHEAD = 1 << 17;

  /** With this many runs of dedup keys still live, sends that have a key wait. */
  public static final int KEY_RUNS = 128;

  /** Past this many runs of job records, the oldest are dropped before their time. */
  public static final int RECORD_RUNS = 4096;

  /** A batch up to this size rides inside the manifest. */
  public int inlineBatchBytes() {
    return sealBytes / 2;
  }

  /** Past this much inline, because sealing has fallen behind, even small batches are uploaded. */
  public int inlineBytes() {
    return 2 * sealBytes;
  }

  /** The same for a shard that has a coordinator, whose every commit has many nodes' batches. */
  public int fleetInlineBytes() {
    return 8 * inlineBytes();
  }

  /** How much the records of forwards may fill: as standard, enough for 2,000 nodes. */
  public int forwardBytes() {
    return 4096 * writers;
  }

  /** A manifest is folded when it lists this many objects. */
  public int foldObjects(List<Lane> lanes) {
    return 4 * (pageExtents + lanes.size() - 1) + 12 * keyed(lanes);
  }

  /**
   * Past this many, claims leave pages folded. One more page still fits within {@link #objects}.
   */
  public int unfoldObjects(List<Lane> lanes) {
    return foldObjects(lanes) + 6 * pageExtents;
  }

  /** Past this many, because folding has fallen behind, sends wait. */
  public int objects(List<Lane> lanes) {
    return foldObjects(lanes) + 12 * pageExtents + 16 * keyed(lanes);
  }

  /** How many tenants or FIFO groups may have a lane of their own. Half go to whoever comes. */
  public int ownLanes() {
    return 2 * pageExtents;
  }

  /**
   * How many more lanes are kept for tenants that send little, while the floods have all the
   * others.
   */
  public int spareLanes() {
    return ownLanes() / 4;
  }

  /** So many waiting messages are a backlog, for which it pays to set groups apart. */
  public int backlog() {
    return batchKeys;
  }

  /**
   * Past this many delay lanes of one key, because merging has fallen behind, delayed sends wait.
   */
  public int lanes() {
    return 16 * mergeLanes;
  }

  /** Dedup keys spill from the manifest when there are this many. */
  public int spillKeys() {
    return batchKeys / 2;
  }

  /** Past this many, because spilling has fallen behind, sends that have a key wait. */
  public int recentKeys() {
    return 3 * batchKeys;
  }

  /** Runs of dedup keys are merged up to this size. */
  public int runKeys() {
    return 64 * batchKeys;
  }

  /** Job records spill from the manifest when they add up to this. */
  public int spillRecordBytes() {
    return sealBytes / 4 * 3;
  }

  /** Past this much, because spilling has fallen behind, whatever would add a record waits. */
  public int recentRecordBytes() {
    return 2 * spillRecordBytes();
  }

  /** How many records one step may add. */
  public int recordsAStep() {
    return batchKeys;
  }

  /** Runs of job records are merged up to this size. */
  public int recordRunBytes() {
    return 2 * batchBytes;
  }

  /** About how much of a run is read to find one record. */
  public int recordBlockBytes() {
    return sealBytes / 4;
  }

  /** A result up to this size is always inside its record. */
  public int smallResultBytes() {
    return sealBytes / 256;
  }

  /** Larger ones are too, if those of one batch of acks add up to no more than this. */
  public int inlineResultBytes() {
    return sealBytes / 8;
  }

  /** How much the errors of messages that wait for a retry may fill. */
  public int errorBytes() {
    return claimBytes / 12;
  }

  /** Messages that wait for a retry are relocated when their holds fill this much. */
  public int waitingBytes() {
    return claimBytes / 8;
  }

  /** How much holds may fill before nacks and extensions stop splitting them. */
  public int splitBytes() {
    return claimBytes + claimBytes / 8;
  }

  /** How much holds may ever fill. The last part is reserved for taking claims over. */
  public int takeOverBytes() {
    return claimBytes + claimBytes / 4;
  }

  /** How many damaged objects a manifest lists as set aside. */
  public int quarantined() {
    return 64 * pageExtents;
  }

  /** About how many bytes of messages one receive or one step of a walk reads. */
  public int readBytes() {
    return 4 * batchBytes;
  }

  /** How many bytes of messages a worker may have waiting for its handler. */
  public int prefetchBytes() {
    return 8 * batchBytes;
  }

  /** A transfer this large takes a noticeable share of a slow link, and so waits its turn. */
  public int bulkBytes() {
    return batchBytes / 64;
  }

  /** How many writers a manifest remembers, however many are busy. */
  public int mostWriters() {
    return 16 * writers;
  }

  /** Each batch may add an extent to every one of these. */
  private static int keyed(List<Lane> lanes) {
    return (int) lanes.stream().filter(lane -> lane.kind() == Lane.Kind.KEYED).count();
  }
}
