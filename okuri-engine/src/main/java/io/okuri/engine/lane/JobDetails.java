package io.okuri.engine.lane;

import io.okuri.QueueSettings;
import io.okuri.engine.value.JobKey;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;

/**
 * What an index of format 2 may add about a message.
 *
 * @param key in a queue that keeps records, so that a settlement need not read the message
 * @param expiresAt a clock reading, or {@link ExtentExpiry#NEVER}
 * @param error why its last attempt had failed, when it was written here
 */
public record JobDetails(Optional<JobKey> key, long expiresAt, Optional<String> error) {
  public static final JobDetails NONE =
      new JobDetails(Optional.empty(), ExtentExpiry.NEVER, Optional.empty());

  /** For a message that is being added to a queue with these settings. */
  public static JobDetails of(
      JobKey key, Optional<Duration> expireAfter, Instant now, QueueSettings settings) {
    return of(
        key,
        expireAfter.map(time -> ExtentExpiry.after(time, now)).orElse(ExtentExpiry.NEVER),
        settings);
  }

  public static JobDetails of(JobKey key, long expiresAt, QueueSettings settings) {
    return settings.keep().isEmpty() && expiresAt == ExtentExpiry.NEVER
        ? NONE
        : new JobDetails(settings.keep().map(time -> key), expiresAt, Optional.empty());
  }

  public JobDetails withError(Optional<String> latest) {
    return new JobDetails(key, expiresAt, latest);
  }
}
