package io.okuri.simulation.check;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.time.Duration.ofMinutes;
import static java.time.Duration.ofSeconds;
import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Small histories, on each side of the line, for the checks that no planted bug is aimed at. */
class CheckerTest {
  private static final QueueIncarnation QUEUE = new QueueIncarnation("q", 1);
  private static final UUID ID = new UUID(1, 1);
  private static final Reply STORED = new Reply.Sent(ID, false, null);
  private static final Request.Send SEND =
      new Request.Send("m", 7, null, null, null, Duration.ZERO, null);
  private static final Guarantees TERMS =
      new Guarantees(Optional.of(Duration.ZERO), ofMinutes(5), 3, 3, false, 1000, 2);
  private static final Guarantees FORMAT_1 =
      new Guarantees(Optional.of(Duration.ZERO), ofMinutes(5), 3, 3, false, 1000, 1);

  private final List<Event> events = new ArrayList<>();
  private long now;

  @Test
  void aMessageThatIsSentReceivedAndAckedBreaksNothing() {
    call(SEND, STORED);
    consume(sighting(7, 1, null));

    assertThat(verdict(1000)).isEmpty();
  }

  @Test
  void anUnknownSendMayOrMayNotBeDelivered() {
    call(SEND, new Reply.Unknown("timed out"));
    call(
        new Request.Send("never seen", 0, null, null, null, Duration.ZERO, null),
        new Reply.Unknown("timed out"));
    consume(sighting(7, 1, null));

    assertThat(verdict(1000)).isEmpty();
  }

  @Test
  void aFailedSendMustNotBeDelivered() {
    call(SEND, new Reply.Failed("forbidden"));
    consume(sighting(7, 1, null));

    assertThat(verdict(1000)).singleElement().asString().contains("Intact", "was not stored");
  }

  @Test
  void aMessageMustNotChange() {
    call(SEND, STORED);
    consume(sighting(8, 1, null));

    assertThat(verdict(1000)).singleElement().asString().contains("Intact", "changed");
  }

  @Test
  void aMessageMustHaveBeenSent() {
    consume(sighting(7, 1, null));

    assertThat(verdict(1000)).singleElement().asString().contains("Intact", "nobody sent");
  }

  @Test
  void aDelayedMessageMustWait() {
    call(new Request.Send("m", 7, null, null, null, ofMinutes(1), null), STORED);
    consume(sighting(7, 1, null));

    assertThat(verdict(1000)).singleElement().asString().contains("Timely", "before it was due");
  }

  @Test
  void aPurgeExcusesOnlyWhatWasSentBeforeIt() {
    call(new Request.Send("before", 0, null, null, null, Duration.ZERO, null), STORED);
    call(Request.Admin.PURGE, new Reply.Done());
    call(SEND, STORED);

    assertThat(verdict(1000)).singleElement().asString().startsWith("Durable: m:");
  }

  @Test
  void aPurgedMessageMustNotBeDelivered() {
    call(SEND, STORED);
    call(Request.Admin.PURGE, new Reply.Done());
    consume(sighting(7, 1, null));

    assertThat(verdict(1000)).singleElement().asString().contains("Obedient", "outlived a purge");
  }

  @Test
  void attemptsAreLimited() {
    call(SEND, STORED);
    consume(sighting(7, 4, null));

    assertThat(verdict(1000)).singleElement().asString().contains("Obedient", "more attempts");
  }

  @Test
  void aDeadLetterMustHaveHadItsAttempts() {
    call(SEND, STORED);
    consume(sighting(7, 1, 2));

    assertThat(verdict(1000)).singleElement().asString().contains("Obedient", "attempts to spare");
  }

  @Test
  void anExtensionMustNotReviveAClaimPastALimit() {
    events.add(new Event.Limited(0, "q", 1, 1, 100));
    UUID other = new UUID(2, 2);
    call(SEND, STORED);
    call(
        new Request.Send("n", 7, null, null, null, Duration.ZERO, null),
        new Reply.Sent(other, false, null));
    call(new Request.Receive(Duration.ZERO), new Reply.Received(List.of(sighting(7, 1, null))));
    call(
        new Request.Receive(ofSeconds(30)),
        new Reply.Received(
            List.of(
                new DeliveredMessage(
                    "n", 7, other, Instant.EPOCH, 1, "second", null, null, null))));
    assertThat(Checker.judge(events, TERMS))
        .noneMatch(found -> found.toString().startsWith("Limited"));

    call(
        new Request.Settle(Verdict.EXTEND, ofSeconds(30), List.of("receipt")),
        new Reply.Settled(List.of(true)));

    assertThat(Checker.judge(events, TERMS))
        .anyMatch(found -> found.toString().startsWith("Limited: 2 were in flight"));
  }

  @Test
  void aManifestMustStayWithinItsBound() {
    assertThat(verdict(1001)).singleElement().asString().contains("Bounded", "1001 bytes");
  }

  @Test
  void aQueueKeepsItsFormatUntilAnUpgrade() {
    call(Request.Admin.OTHER, new Reply.Described(2, null));

    assertThat(verdict(FORMAT_1)).singleElement().asString().contains("Versioned", "has another");
  }

  @Test
  void anUpgradeMustRaiseTheFormat() {
    call(Request.Admin.UPGRADE, new Reply.Described(1, null));

    assertThat(verdict(FORMAT_1)).singleElement().asString().contains("Versioned", "left");
  }

  @Test
  void anUnknownUpgradeMayLandLateButNotBeUndone() {
    call(Request.Admin.UPGRADE, new Reply.Unknown("timed out"));
    call(Request.Admin.OTHER, new Reply.Described(1, null));
    call(Request.Admin.OTHER, new Reply.Described(2, null));
    call(Request.Admin.OTHER, new Reply.Described(1, null));

    assertThat(verdict(FORMAT_1)).singleElement().asString().contains("Versioned", "went back");
  }

  @Test
  void aTotalMustNotGoDown() {
    readTotals(0, 0, 2, 0);
    readTotals(0, 0, 1, 0);

    assertThat(verdict(1000)).singleElement().asString().contains("Counted", "went down");
  }

  @Test
  void totalsLeaveOutWhatCameBeforeTheUpgrade() {
    call(SEND, STORED);
    consume(sighting(7, 1, null));
    call(Request.Admin.UPGRADE, new Reply.Described(2, null));
    readTotals(0, 0, 0, 0);
    readTotals(0, 1, 0, 0);

    assertThat(verdict(FORMAT_1)).singleElement().asString().contains("acked is 1", "at most 0");
  }

  @Test
  void aSendAndANackMustBeCounted() {
    call(SEND, STORED);
    call(new Request.Receive(ofSeconds(30)), new Reply.Received(List.of(sighting(7, 1, null))));
    call(
        new Request.Settle(Verdict.NACK, Duration.ZERO, List.of("receipt")),
        new Reply.Settled(List.of(true)));
    readTotals(0, 0, 0, 0);

    assertThat(verdict(1000).toString())
        .contains("sent is 0, but must be at least 1", "failed is 0, but must be at least 1");
  }

  @Test
  void aDeadLetterMustHaveFailed() {
    readTotals(0, 0, 0, 1);

    assertThat(verdict(1000)).singleElement().asString().contains("dead-lettered is 1");
  }

  @Test
  void theTotalsOfADrainedQueueMustBalance() {
    call(SEND, STORED);
    consume(sighting(7, 1, null));
    events.add(new Event.Drained(++now));
    readTotals(1, 1, 1, 1);

    assertThat(verdict(1000)).singleElement().asString().contains("Counted", "queue is empty");
  }

  @Test
  void aRunThatStopsEarlyDoesNotPass() {
    assertThat(Checker.judge(List.of(), TERMS))
        .singleElement()
        .asString()
        .contains("never drained");
  }

  @Test
  void theCheckerUsesNothingElseOfOkuri() throws IOException {
    try (Stream<Path> sources = Files.list(Path.of("src/main/java/io/okuri/simulation/check"))) {
      assertThat(sources)
          .isNotEmpty()
          .allSatisfy(
              source ->
                  assertThat(source)
                      .content(UTF_8)
                      .doesNotContainPattern("io\\.okuri\\.(?!simulation\\.check)"));
    }
  }

  private static DeliveredMessage sighting(int digest, int attempt, Integer diedAfter) {
    return new DeliveredMessage(
        "m", digest, ID, Instant.EPOCH, attempt, "receipt", null, null, diedAfter);
  }

  private void consume(DeliveredMessage message) {
    call(new Request.Receive(ofSeconds(30)), new Reply.Received(List.of(message)));
    call(
        new Request.Settle(Verdict.ACK, Duration.ZERO, List.of("receipt")),
        new Reply.Settled(List.of(true)));
  }

  private void call(Request request, Reply reply) {
    long number = events.size();
    events.add(new Event.Began(++now, number, "client", QUEUE, request));
    events.add(new Event.Ended(++now, number, reply));
  }

  private void readTotals(long sent, long acked, long failed, long deadLettered) {
    call(
        Request.Admin.OTHER, new Reply.Described(2, new Totals(sent, acked, failed, deadLettered)));
  }

  private List<Violation> verdict(Guarantees guarantees) {
    return verdict(1000, guarantees);
  }

  private List<Violation> verdict(long largestManifest) {
    return verdict(largestManifest, TERMS);
  }

  private List<Violation> verdict(long largestManifest, Guarantees guarantees) {
    events.add(new Event.Quiet(++now));
    events.add(new Event.Drained(++now));
    events.add(new Event.Collected(++now, List.of("manifests/q/0.0"), largestManifest));
    return Checker.judge(events, guarantees);
  }
}
