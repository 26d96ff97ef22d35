package io.okuri.engine.shard;

import io.okuri.Delivery;
import io.okuri.Receipt;
import io.okuri.engine.format.ReceiptCodec;
import io.okuri.engine.model.Ticket;
import io.okuri.engine.transition.Grant;
import io.okuri.engine.transition.Reading;

/** A message that this node has claimed and read. */
public final class Claimed extends StoredMessage implements Delivery {
  private final Grant grant;
  private final Ticket ticket;
  private final ReceiptCodec receipts;

  Claimed(Reading.Found found, Grant grant, Ticket ticket, ReceiptCodec receipts) {
    super(found, grant.hold().attempts());
    this.grant = grant;
    this.ticket = ticket;
    this.receipts = receipts;
  }

  public Grant grant() {
    return grant;
  }

  public Ticket ticket() {
    return ticket;
  }

  @Override
  public Receipt receipt() {
    return receipts.encode(ticket);
  }
}
