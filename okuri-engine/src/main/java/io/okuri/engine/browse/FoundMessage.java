package io.okuri.engine.browse;

import io.okuri.DeadLetter;
import io.okuri.MessageState;
import io.okuri.engine.hold.Hold;
import io.okuri.engine.lane.ExtentExpiry;
import io.okuri.engine.manifest.ManifestState;
import io.okuri.engine.read.MessageView;
import io.okuri.engine.read.RecordReadResult;
import io.okuri.engine.value.Positions;
import io.okuri.engine.value.TimeWindow;
import java.time.Instant;
import java.util.Optional;

/** A message that a search has found, with where it stood. */
public final class FoundMessage extends MessageView {
  private final long lane;
  private final RecordReadResult.Found found;
  private final Optional<Hold> hold;
  private final MessageState state;
  private final Optional<String> error;
  private final boolean cancelled;

  /** The {@code hold} is {@code kept} as in {@link LiveHolds}. */
  FoundMessage(
      ManifestState shard,
      long lane,
      RecordReadResult.Found found,
      Optional<Hold> hold,
      boolean kept,
      Instant now) {
    super(
        found,
        hold.map(Hold::attempts).orElse(found.encoded().metadata().attempts()),
        shard.definition().ordering());
    this.lane = lane;
    this.found = found;
    this.hold = hold;
    MessageState waits = attempt() > 0 ? MessageState.RETRYING : MessageState.DELAYED;
    if (hold.isEmpty()) {
      state = found.encoded().metadata().hidden().contains(now) ? waits : MessageState.READY;
    } else {
      state =
          !kept
              ? MessageState.READY
              : hold.get().status() instanceof Hold.Waiting ? waits : MessageState.IN_FLIGHT;
    }
    this.error =
        hold.flatMap(
                some ->
                    some.status()
                        .<Optional<String>>match(
                            claimed -> kept ? Optional.empty() : Optional.of(Hold.Claimed.EXPIRED),
                            waiting -> Optional.empty(),
                            Hold.Leaving::error))
            .or(() -> shard.jobs().errors().at(lane, found.position()))
            .or(found.encoded().metadata().job()::error)
            .or(() -> deadLetter().map(DeadLetter::error));
    this.cancelled =
        hold.filter(
                some ->
                    !shard.jobs().cancelled().among(some, Positions.of(found.position())).isEmpty())
            .isPresent();
  }

  public long lane() {
    return lane;
  }

  public RecordReadResult.Found found() {
    return found;
  }

  public Optional<Hold> hold() {
    return hold;
  }

  /** Whether its claim has a {@linkplain CancelMarks mark}. */
  public boolean isCancelled() {
    return cancelled;
  }

  @Override
  public MessageState state() {
    return state;
  }

  @Override
  public Optional<Instant> dueAt() {
    TimeWindow wait =
        hold.map(some -> some.status() instanceof Hold.Waiting ? some.hidden() : TimeWindow.NEVER)
            .orElse(found.encoded().metadata().hidden());
    return wait.isEmpty() ? Optional.empty() : Optional.of(wait.end());
  }

  @Override
  public Optional<Instant> expiresAt() {
    long expiresAt = found.encoded().metadata().job().expiresAt();
    return expiresAt == ExtentExpiry.NEVER || attempt() > 0 || state == MessageState.IN_FLIGHT
        ? Optional.empty()
        : Optional.of(Instant.ofEpochMilli(expiresAt));
  }

  @Override
  public Optional<String> lastError() {
    return error;
  }
}
