package io.okuri.sqs.mapping;

import io.okuri.MessageQueue;
import io.okuri.QueueOptions;
import io.okuri.QueueSettings;
import java.time.Duration;
import java.util.Optional;

/**
 * Makes a queue's {@code MessageRetentionPeriod} its expiry, if the gateway is told to.
 *
 * <p>A tag notes the expiry that was set here. Every gateway keeps such an expiry in step with the
 * attribute, or a longer period could lose messages. An expiry that was set otherwise is left
 * alone.
 */
public record RetentionPolicy(boolean enforced) {
  private static final String APPLIED = QueueTags.holding("AppliedRetention");
  private static final int FIRST_FORMAT_WITH_EXPIRY = 2;

  /** Gives a queue the expiry that it lacks. Blocks. */
  public void enforce(MessageQueue queue) {
    if (enforced) {
      reconcile(queue, queue.admin().settings());
    }
  }

  /**
   * Mends settings that were just read or written. Another gateway may have changed the period
   * between a read and the write that was based on it. Blocks.
   */
  public QueueSettings reconcile(MessageQueue queue, QueueSettings latest) {
    QueueSettings settings = latest;
    while (!follow(QueueOptions.none(), settings).applyTo(settings).equals(settings)) {
      settings = queue.admin().configure(follow(QueueOptions.none(), settings));
    }
    return settings;
  }

  /** Adds to a change of settings the expiry that goes with it. */
  public QueueOptions follow(QueueOptions change, QueueSettings before) {
    QueueSettings after = change.applyTo(before);
    Optional<String> expiry = after.expireAfter().map(time -> Long.toString(time.toSeconds()));
    boolean ours =
        expiry.isPresent()
            ? expiry.get().equals(after.tags().get(APPLIED))
            : enforced && hasPeriod(after) && after.format() >= FIRST_FORMAT_WITH_EXPIRY;
    int seconds = TaggedAttribute.RETENTION.numberIn(after);
    if (!ours || expiry.equals(Optional.of(Integer.toString(seconds)))) {
      return change;
    }
    QueueOptions expiring =
        change
            .withExpireAfter(Duration.ofSeconds(seconds))
            .withTag(APPLIED, Integer.toString(seconds));
    return expiry.isPresent() ? expiring : expiring.withDropExpired(true);
  }

  /** The default period binds only the queues that SQS clients created. */
  private static boolean hasPeriod(QueueSettings settings) {
    return settings.tags().containsKey(QueueTags.holding(QueueAttributes.CREATED))
        || settings.tags().containsKey(QueueTags.holding(TaggedAttribute.RETENTION.sqsName()));
  }
}
