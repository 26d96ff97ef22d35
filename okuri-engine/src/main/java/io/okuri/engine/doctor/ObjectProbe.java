package io.okuri.engine.doctor;

import static io.okuri.engine.doctor.Scratch.kept;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;

import io.okuri.Finding;
import io.okuri.engine.doctor.Scratch.Written;
import io.okuri.engine.port.Futures;
import io.okuri.spi.ReadResult;
import java.util.Arrays;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;

/** Tries to write, read and list objects, as a segment's life does. */
final class ObjectProbe {
  /** A segment with one message of the largest size. */
  private static final int LARGEST_MIB = 17;

  /** The first is listed. Any of the others that came with it would be swept with its queue. */
  private static final List<String> LOOKALIKES = List.of("a_b/", "A_b/", "a-b/", "a_bc/");

  private final Scratch scratch;

  ObjectProbe(Scratch scratch) {
    this.scratch = scratch;
  }

  /** The key is read first, for a cache to remember that it was absent. */
  CompletableFuture<List<Finding>> bodyAndRanges() {
    String key = scratch.remember(scratch.newDirectory() + "segment");
    return scratch
        .read(key)
        .thenCompose(
            found -> {
              BrokenRule.unless(
                  found instanceof ReadResult.Absent,
                  12,
                  "a key that was never written has an object. Is the endpoint the store's?");
              return scratch.create(key, everyByte(256));
            })
        .thenCompose(written -> scratch.read(key).thenCompose(found -> ranges(written, found)));
  }

  CompletableFuture<List<Finding>> listing() {
    String directory = scratch.newDirectory();
    List<String> keys =
        LOOKALIKES.stream().map(name -> scratch.remember(directory + name + "k")).toList();
    return Futures.each(keys, key -> scratch.create(key, scratch.newBody()))
        .thenCompose(created -> keysUnder(directory + LOOKALIKES.get(0)))
        .thenApply(
            listed -> {
              BrokenRule.unless(
                  listed.contains(keys.get(0)), 18, "a key that was just written is not listed");
              BrokenRule.unless(
                  listed.size() == 1,
                  18,
                  "a listing has keys of other prefixes, so one queue would sweep another");
              return List.of(
                  kept(16, "keys that look alike are kept apart"),
                  kept(18, "a listing has exactly the keys under its prefix"));
            });
  }

  /** A slow link is no fault of the store's, so the write is tried once and may go unanswered. */
  CompletableFuture<List<Finding>> largestBody() {
    String what = "a body of " + LARGEST_MIB + " MiB";
    int size = LARGEST_MIB << 20;
    return Futures.either(
        scratch.create(scratch.newKey(), everyByte(size)),
        written ->
            range(written, size - 100, 200)
                .thenApply(
                    same -> List.of(new Finding(Finding.Severity.OK, "size", what + " is taken"))),
        failure ->
            Futures.isRetryable(failure)
                ? completedFuture(
                    List.of(
                        new Finding(
                            Finding.Severity.WARNING,
                            "size",
                            "%s, which a large message needs, did not get through: %s"
                                .formatted(what, failure.getMessage()))))
                : failedFuture(failure));
  }

  private CompletableFuture<List<Finding>> ranges(Written written, ReadResult found) {
    BrokenRule.unless(
        !(found instanceof ReadResult.Absent),
        8,
        "a key that was just written is absent. Turn off any cache between this host and the store");
    BrokenRule.unless(written.isIn(found), 13, "a body did not come back as it was written");
    return Futures.all(List.of(range(written, 100, 50), range(written, 200, 100)))
        .thenApply(
            same ->
                List.of(
                    kept(12, "a key that was never written is absent"),
                    kept(13, "a body comes back exactly"),
                    kept(14, "a range gives exactly its bytes")));
  }

  private CompletableFuture<Void> range(Written written, int offset, int length) {
    byte[] body = written.object().body();
    byte[] expected = Arrays.copyOfRange(body, offset, Math.min(offset + length, body.length));
    return scratch
        .bucket()
        .readRange(written.key(), offset, length)
        .thenAccept(
            found ->
                BrokenRule.unless(
                    found.filter(bytes -> Arrays.equals(bytes, expected)).isPresent(),
                    14,
                    "a read by range gave other bytes than those asked for"));
  }

  private CompletableFuture<Set<String>> keysUnder(String prefix) {
    Set<String> listed = new HashSet<>();
    return scratch
        .bucket()
        .list(
            prefix,
            page -> {
              listed.addAll(page);
              return Futures.done();
            })
        .thenApply(done -> listed);
  }

  private static byte[] everyByte(int size) {
    byte[] body = new byte[size];
    for (int i = 0; i < size; i++) {
      body[i] = (byte) i;
    }
    return body;
  }
}
