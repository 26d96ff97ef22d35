package io.okuri.engine.value;

/**
 * An object of sorted entries, in blocks behind an index. Dedup keys and job records spill to
 * these.
 */
public interface IndexedRun {
  /** Where some consecutive entries are, and how to verify them. */
  record Block(int offset, int length, int checksum) {}

  ObjectId object();

  int count();

  int size();

  int indexSize();

  /** Of the index, which holds the checksum of each block. */
  int checksum();
}
