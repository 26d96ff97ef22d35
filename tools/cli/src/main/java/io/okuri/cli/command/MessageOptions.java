package io.okuri.cli.command;

import io.okuri.Message;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options that describe a message, whether it is sent now or by a schedule. */
public final class MessageOptions {
  @Option(
      names = "--attr",
      paramLabel = "K=V",
      description = "An attribute for every message. Repeatable.")
  List<String> attrs = new ArrayList<>();

  @Option(
      names = "--group",
      paramLabel = "G",
      description =
          "The group whose order they keep. A FIFO queue needs one, and others refuse it.")
  @Nullable String group;

  @Option(
      names = "--tenant",
      paramLabel = "T",
      description = "Whose messages they are. Tenants take turns, so a flood delays only its own.")
  @Nullable String tenant;

  @Option(
      names = "--priority",
      paramLabel = "N",
      description = "From 1, which goes first, to 5. A FIFO queue refuses it. Default: 3.")
  @Nullable Integer priority;

  @Option(
      names = "--expire-after",
      paramLabel = "D",
      description =
          "A message that has not started this long after its send is never delivered. Default: the queue's setting.")
  @Nullable Duration expireAfter;

  /** Whether any of them was passed. */
  public boolean isGiven() {
    return !attrs.isEmpty()
        || group != null
        || tenant != null
        || priority != null
        || expireAfter != null;
  }

  public Message toMessage(String body) {
    Message message = Message.of(body).withAttributes(OptionValues.pairs("--attr", attrs));
    message = priority == null ? message : message.withPriority(priority);
    message = tenant == null ? message : message.withTenant(tenant);
    message = group == null ? message : message.withGroup(group);
    return expireAfter == null ? message : message.withExpireAfter(expireAfter);
  }
}
