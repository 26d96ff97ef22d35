package io.okuri.engine.receive;

import io.okuri.Delivery;
import io.okuri.Receipt;
import io.okuri.engine.format.ReceiptCodec;
import io.okuri.engine.model.DecodedReceipt;
import io.okuri.engine.model.Ordering;
import io.okuri.engine.read.ReadRecords;
import io.okuri.engine.read.StoredMessage;
import io.okuri.engine.transition.ClaimGrant;

/** A message that this node has claimed and read. */
public final class ClaimedMessage extends StoredMessage implements Delivery {
  private final ClaimGrant grant;
  private final DecodedReceipt receipt;
  private final ReceiptCodec receipts;

  ClaimedMessage(
      ReadRecords.Found found,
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
