package io.okuri.engine.format;

import static java.nio.charset.StandardCharsets.US_ASCII;

import io.okuri.DamagedObjectException;
import io.okuri.QueueName;
import io.okuri.Receipt;
import io.okuri.engine.hold.DecodedReceipt;
import io.okuri.engine.value.Bytes;
import java.util.Base64;

/**
 * Receipts: a letter that gives the version, then a checksummed DecodedReceipt in URL-safe Base64.
 */
public final class ReceiptCodec {
  private static final String VERSION = "r";

  private final QueueName queue;
  private final int queueHash;

  public ReceiptCodec(QueueName queue) {
    this.queue = queue;
    this.queueHash = Bytes.wrap(queue.value().getBytes(US_ASCII)).checksum();
  }

  public Receipt encode(DecodedReceipt receipt) {
    ByteWriter out = new ByteWriter(40);
    out.i32(queueHash);
    out.varint(receipt.shard());
    out.i64(receipt.lineage());
    out.varint(receipt.token());
    out.varint(receipt.position());
    out.i32(out.bytes().checksum());
    return new Receipt(
        VERSION + Base64.getUrlEncoder().withoutPadding().encodeToString(out.bytes().shared()));
  }

  /** Refuses, as a bad argument, a receipt that is garbled or is another queue's. */
  public DecodedReceipt decode(Receipt receipt) {
    int hash;
    DecodedReceipt decoded;
    try {
      Bytes bytes = Bytes.wrap(Base64.getUrlDecoder().decode(receipt.value().substring(1)));
      ByteReader in = new ByteReader("receipt", bytes);
      hash = in.i32();
      decoded =
          new DecodedReceipt(in.atMost(Integer.MAX_VALUE), in.i64(), in.varint(), in.varint());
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
    return decoded;
  }
}
