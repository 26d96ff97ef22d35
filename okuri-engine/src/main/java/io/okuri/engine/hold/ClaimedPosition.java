package io.okuri.engine.hold;

/** One message of one claim. */
public record ClaimedPosition(long token, long position) {
  public static ClaimedPosition of(DecodedReceipt receipt) {
    return new ClaimedPosition(receipt.token(), receipt.position());
  }
}
