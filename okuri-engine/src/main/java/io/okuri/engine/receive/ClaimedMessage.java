package io.okuri.engine.receive;

import io.okuri.Delivery;
import io.okuri.Receipt;
import io.okuri.engine.format.ReceiptCodec;
import io.okuri.engine.hold.DecodedReceipt;
import io.okuri.engine.lane.Ordering;
import io.okuri.engine.read.MessageView;
import io.okuri.engine.read.RecordReadResult;
import io.okuri.engine.transition.ClaimGrant;

/** A message that this node has claimed and read. */
public final class ClaimedMessage extends MessageView implements Delivery {
  private final ClaimGrant grant;
  private final DecodedReceipt receipt;
  private final ReceiptCodec receipts;

  ClaimedMessage(
      RecordReadResult.Found found,
      ClaimGrant grant,
      DecodedReceipt receipt,
      ReceiptCodec receipts,
      Ordering ordering) {
    super(found, grant.hold().attempts(), ordering);
    this.grant = grant;
    this.receipt = receipt;
    this.receipts = receipts;
  }

  public ClaimGrant grant() {
    return grant;
  }

  public DecodedReceipt decodedReceipt() {
    return receipt;
  }

  @Override
  public Receipt receipt() {
    return receipts.encode(receipt);
  }
}
