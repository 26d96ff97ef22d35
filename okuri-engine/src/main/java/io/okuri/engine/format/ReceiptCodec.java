package io.okuri.engine.format;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.okuri.DamagedObjectException;
import io.okuri.QueueName;
import io.okuri.Receipt;
import io.okuri.engine.model.Bytes;
import io.okuri.engine.model.Ticket;
import java.util.Base64;

/** Receipts: a letter that gives the version, then a checksummed ticket in URL-safe Base64. */
public final class ReceiptCodec {
  private static final String VERSION = "r";

  private final QueueName queue;
  private final int queueHash;

  public ReceiptCodec(QueueName queue) {
    this.queue = queue;
    this.queueHash = Bytes.wrap(queue.value().getBytes(US_ASCII)).checksum();
  }

  public Receipt encode(Ticket ticket) {
    Out out = new Out(40);
    out.i32(queueHash);
    out.varint(ticket.shard());
    out.i64(ticket.lineage());
    out.varint(ticket.token());
    out.varint(ticket.position());
    out.i32(out.bytes().checksum());
    return new Receipt(
        VERSION + Base64.getUrlEncoder().withoutPadding().encodeToString(out.bytes().shared()));
  }

  /** Refuses, as a bad argument, a receipt that is garbled or is another queue's. */
  public Ticket decode(Receipt receipt) {
    int hash;
    Ticket ticket;
    try {
      Bytes bytes = Bytes.wrap(Base64.getUrlDecoder().decode(receipt.value().substring(1)));
      In in = new In("receipt", bytes);
      hash = in.i32();
      ticket = new Ticket(in.atMost(Integer.MAX_VALUE), in.i64(), in.varint(), in.varint());
      int checksum = bytes.slice(0, in.consumed()).checksum();
      in.require(in.i32() == checksum && receipt.value().startsWith(VERSION), "it is garbled");
      in.requireEnd();
    } catch (DamagedObjectException | IllegalArgumentException e) {
      throw new IllegalArgumentException(
          "bad receipt '" + receipt + "': pass it exactly as it was received", e);
    }
    if (hash != queueHash) {
      throw new IllegalArgumentException(
          "bad receipt '" + receipt + "': it is from another queue, not from " + queue);
    }
    return ticket;
  }
}
