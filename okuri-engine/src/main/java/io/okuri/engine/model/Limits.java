package io.okuri.engine.model;

/**
 * The sizes that keep a manifest and a node bounded. None is part of the format, so tests can
 * shrink them until rare paths are common.
 *
 * @param batchBytes a batch of sends is full at this size
 * @param batchMessages or with this many messages
 * @param sealBytes inline segments are sealed into an object when they add up to this
 * @param pageExtents how many extents a page takes over from the manifest
 * @param claimBytes how much of the manifest holds may fill before new claims wait
 * @param writers how many recent writers a manifest remembers
 */
public record Limits(
    int batchBytes,
    int batchMessages,
    int sealBytes,
    int pageExtents,
    int claimBytes,
    int writers) {

  public static final Limits STANDARD = new Limits(4 << 20, 10_000, 64 << 10, 64, 512 << 10, 64);

  /** A batch up to this size rides inside the manifest. */
  public int inlineBatchBytes() {
    return sealBytes / 2;
  }

  /** Past this much inline, because sealing has fallen behind, even small batches are uploaded. */
  public int inlineBytes() {
    return 2 * sealBytes;
  }

  /** How much holds may fill before nacks and extensions stop splitting them. */
  public int splitBytes() {
    return claimBytes + claimBytes / 8;
  }

  /** How much holds may ever fill. The last part is reserved for taking claims over. */
  public int takeOverBytes() {
    return claimBytes + claimBytes / 4;
  }

  /** About how many bytes of messages one receive or one step of a walk reads. */
  public int readBytes() {
    return 4 * batchBytes;
  }
}
