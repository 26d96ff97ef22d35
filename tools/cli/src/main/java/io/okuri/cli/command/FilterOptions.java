package io.okuri.cli.command;

import io.okuri.MessageFilter;
import io.okuri.MessageState;
import io.okuri.cli.console.CommandFailure;
import io.okuri.cli.console.JsonWriter;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.UUID;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options that choose among a queue's messages. A message must meet them all. */
public final class FilterOptions {
  @Option(
      names = "--state",
      paramLabel = "S",
      description = "Only those that are ready, delayed, retrying or in-flight. Or 'all'.")
  @Nullable String state;

  @Option(
      names = "--id",
      arity = "1..*",
      paramLabel = "ID",
      description = "Only those with these ids. Repeatable.")
  List<UUID> ids = new ArrayList<>();

  @Option(
      names = "--attr",
      paramLabel = "K=V",
      description = "Only those with this attribute. Repeatable.")
  List<String> attrs = new ArrayList<>();

  @Option(names = "--tenant", paramLabel = "T", description = "Only this tenant's.")
  @Nullable String tenant;

  public List<UUID> ids() {
    return ids;
  }

  /** Whether anything but ids was asked for. */
  public boolean hasConditions() {
    return state != null || tenant != null || !attrs.isEmpty();
  }

  /** Adds the options to {@code base}, whose states count only if there is no {@code --state}. */
  public MessageFilter applyTo(MessageFilter base) {
    MessageFilter filter = state == null ? base : withState(base, state);
    filter = ids.isEmpty() ? filter : filter.withIds(ids);
    filter = tenant == null ? filter : filter.withTenant(tenant);
    // One at a time, so that the filter sees two values for one name, and refuses them.
    for (String attr : attrs) {
      Map.Entry<String, String> pair = OptionValues.pair("--attr", attr);
      filter = filter.withAttribute(pair.getKey(), pair.getValue());
    }
    return filter;
  }

  private static MessageFilter withState(MessageFilter filter, String word) {
    if (word.equals("all")) {
      return filter.withStates(MessageState.READY, MessageState.values());
    }
    return Stream.of(MessageState.values())
        .filter(state -> JsonWriter.word(state).equals(word))
        .findFirst()
        .map(state -> filter.withStates(state))
        .orElseThrow(
            () ->
                CommandFailure.usage("--state must be ready, delayed, retrying, in-flight or all"));
  }
}
