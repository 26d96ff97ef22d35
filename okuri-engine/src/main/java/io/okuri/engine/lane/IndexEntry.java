package io.okuri.engine.lane;

/** An entry of a segment's index: where one message's record is, and how to verify it. */
public record IndexEntry(
    long position, DeliveryMetadata metadata, int offset, int length, int checksum) {
  public int end() {
    return offset + length;
  }
}
