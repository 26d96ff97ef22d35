package io.okuri.engine.wire;

import io.okuri.engine.format.ByteReader;
import io.okuri.engine.format.ByteWriter;
import io.okuri.engine.value.Bytes;
import io.okuri.engine.wire.PeerMessage.Amend;
import io.okuri.engine.wire.PeerMessage.Cancel;
import io.okuri.engine.wire.PeerMessage.Challenge;
import io.okuri.engine.wire.PeerMessage.Commit;
import io.okuri.engine.wire.PeerMessage.Committed;
import io.okuri.engine.wire.PeerMessage.Declined;
import io.okuri.engine.wire.PeerMessage.Empty;
import io.okuri.engine.wire.PeerMessage.Granted;
import io.okuri.engine.wire.PeerMessage.Hello;
import io.okuri.engine.wire.PeerMessage.Ping;
import io.okuri.engine.wire.PeerMessage.Pong;
import io.okuri.engine.wire.PeerMessage.Proved;
import io.okuri.engine.wire.PeerMessage.Receive;
import io.okuri.engine.wire.PeerMessage.Welcome;
import java.util.List;
import java.util.function.BiConsumer;
import java.util.function.Function;

/** Frames: a message's place in the list of types, and then its fields. */
public final class PeerCodec {
  private record Type<M extends PeerMessage>(
      Class<M> message, BiConsumer<ByteWriter, M> writer, Function<ByteReader, M> reader) {
    void write(ByteWriter out, PeerMessage value) {
      writer.accept(out, message.cast(value));
    }
  }

  private static final List<Type<?>> TYPES =
      List.of(
          new Type<>(
              Hello.class,
              (out, m) -> {
                out.varint(m.version());
                out.uuid(m.secret());
              },
              in -> new Hello(in.atMost(Integer.MAX_VALUE), in.uuid())),
          new Type<>(
              Declined.class,
              (out, m) -> {
                out.varint(m.id());
                out.flag(m.unknown());
                out.text(m.reason());
              },
              in -> new Declined(in.varint(), in.flag(), in.text())),
          new Type<>(
              Challenge.class,
              (out, m) -> {
                out.uuid(m.proof());
                out.instant(m.clock());
              },
              in -> new Challenge(in.uuid(), in.instant())),
          new Type<>(Proved.class, (out, m) -> {}, in -> new Proved()),
          new Type<>(Welcome.class, (out, m) -> {}, in -> new Welcome()),
          new Type<>(Ping.class, (out, m) -> out.instant(m.clock()), in -> new Ping(in.instant())),
          new Type<>(
              Pong.class,
              (out, m) -> {
                out.instant(m.pingClock());
                out.instant(m.clock());
              },
              in -> new Pong(in.instant(), in.instant())),
          new Type<>(Commit.class, PeerCodec::write, PeerCodec::commit),
          new Type<>(
              Committed.class,
              (out, m) -> {
                out.varint(m.id());
                m.news().write(out);
                out.optional(m.outcome(), out::sized);
              },
              in -> new Committed(in.varint(), ShardNews.read(in), in.optional(in::sized))),
          new Type<>(Receive.class, PeerCodec::write, PeerCodec::receive),
          new Type<>(
              Amend.class,
              (out, m) -> {
                out.varint(m.id());
                ClaimCodec.write(out, m.request());
              },
              in -> new Amend(in.varint(), ClaimCodec.request(in))),
          new Type<>(Cancel.class, (out, m) -> out.varint(m.id()), in -> new Cancel(in.varint())),
          new Type<>(Granted.class, PeerCodec::write, PeerCodec::granted),
          new Type<>(Empty.class, (out, m) -> out.varint(m.id()), in -> new Empty(in.varint())),
          new Type<>(PeerMessage.Resigned.class, (out, m) -> {}, in -> new PeerMessage.Resigned()));

  private PeerCodec() {}

  public static byte[] encode(PeerMessage message) {
    Type<?> type =
        TYPES.stream().filter(t -> t.message().isInstance(message)).findFirst().orElseThrow();
    ByteWriter out = new ByteWriter(64);
    out.choice(type, TYPES);
    type.write(out, message);
    return out.bytes().shared();
  }

  /** Throws an {@link OkuriException} if the frame is malformed. */
  public static PeerMessage decode(byte[] frame) {
    ByteReader in = new ByteReader("a peer's frame", Bytes.wrap(frame));
    PeerMessage message = in.choice(TYPES).reader().apply(in);
    in.requireEnd();
    return message;
  }

  /** How many bytes an operation adds to a frame. */
  public static int sizeOf(Operation<?> operation) {
    ByteWriter out = new ByteWriter(64);
    operation.write(out);
    return out.bytes().length();
  }

  private static void write(ByteWriter out, Commit commit) {
    out.varint(commit.id());
    out.text(commit.queue().value());
    out.varint(commit.shard());
    out.i64(commit.lineage());
    out.duration(commit.linger());
    commit.forward().write(out);
  }

  private static Commit commit(ByteReader in) {
    return new Commit(
        in.varint(),
        in.queueName(),
        in.atMost(Integer.MAX_VALUE),
        in.i64(),
        ClaimCodec.duration(in),
        Forward.read(in));
  }

  private static void write(ByteWriter out, Receive receive) {
    out.varint(receive.id());
    out.text(receive.queue().value());
    out.varint(receive.incarnation());
    out.list(receive.lineages(), out::i64);
    out.duration(receive.waitTime());
    ClaimCodec.write(out, receive.request());
  }

  private static Receive receive(ByteReader in) {
    Receive receive =
        new Receive(
            in.varint(),
            in.queueName(),
            in.varint(),
            in.list(in::i64),
            ClaimCodec.duration(in),
            ClaimCodec.request(in));
    in.require(
        receive.request().remote().size() == receive.lineages().size(),
        "a receive has no holder for some shard");
    return receive;
  }

  private static void write(ByteWriter out, Granted granted) {
    out.varint(granted.id());
    out.varint(granted.shard());
    granted.news().write(out);
    out.list(granted.grants(), grant -> ClaimCodec.write(out, grant));
    out.varint(granted.bytes());
    out.list(granted.records(), out::sized);
  }

  private static Granted granted(ByteReader in) {
    Granted granted =
        new Granted(
            in.varint(),
            in.atMost(Integer.MAX_VALUE),
            ShardNews.read(in),
            in.list(() -> ClaimCodec.grant(in)),
            in.atMost(Integer.MAX_VALUE),
            in.list(in::sized));
    long messages = granted.grants().stream().mapToLong(grant -> grant.positions().size()).sum();
    in.require(
        messages > 0 && (granted.records().isEmpty() || granted.records().size() == messages),
        "its records are not those of its grants");
    return granted;
  }
}
