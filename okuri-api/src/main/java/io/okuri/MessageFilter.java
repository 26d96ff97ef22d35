package io.okuri;

import static java.util.Objects.requireNonNull;

import java.util.Collection;
import java.util.Collections;
import java.util.EnumSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.UUID;
import java.util.function.LongConsumer;

/**
 * Which of a queue's messages to look at, cancel or retry. A message must meet every condition.
 * Immutable.
 *
 * <pre>{@code
 * invoices.peek(MessageFilter.all().withStates(MessageState.RETRYING).withTenant("acme"))
 * }</pre>
 *
 * <p>A search by id reads little in a queue of format 2. Any other may read the whole queue.
 */
public final class MessageFilter {
  private final Set<MessageState> states;
  private final Optional<Set<UUID>> ids;
  private final Optional<String> tenant;
  private final Map<String, String> attributes;
  private final LongConsumer progress;

  private MessageFilter(
      Set<MessageState> states,
      Optional<Set<UUID>> ids,
      Optional<String> tenant,
      Map<String, String> attributes,
      LongConsumer progress) {
    this.states = states;
    this.ids = ids;
    this.tenant = tenant;
    this.attributes = attributes;
    this.progress = progress;
  }

  /** Every message, in any state. */
  public static MessageFilter all() {
    return new MessageFilter(
        Set.of(MessageState.values()), Optional.empty(), Optional.empty(), Map.of(), count -> {});
  }

  /** Only messages in one of these states. */
  public MessageFilter withStates(MessageState first, MessageState... others) {
    return new MessageFilter(
        Collections.unmodifiableSet(EnumSet.of(first, others)), ids, tenant, attributes, progress);
  }

  /** Only messages with one of these ids. */
  public MessageFilter withIds(Collection<UUID> ids) {
    Set<UUID> inOrder = Collections.unmodifiableSet(new LinkedHashSet<>(List.copyOf(ids)));
    return new MessageFilter(states, Optional.of(inOrder), tenant, attributes, progress);
  }

  /** Only one tenant's messages. */
  public MessageFilter withTenant(String tenant) {
    Checks.text("the tenant", tenant, Message.MAX_KEY_BYTES);
    return new MessageFilter(states, ids, Optional.of(tenant), attributes, progress);
  }

  /** Only messages whose attribute has exactly this value. Each call adds a condition. */
  public MessageFilter withAttribute(String name, String value) {
    Checks.text("an attribute's name", name, Message.MAX_ATTRIBUTE_NAME_BYTES);
    Map<String, String> all = new TreeMap<>(attributes);
    if (!all.computeIfAbsent(name, unseen -> requireNonNull(value)).equals(value)) {
      throw new IllegalArgumentException(
          "no message can have two values of the attribute " + Checks.quoted(name));
    }
    return new MessageFilter(states, ids, tenant, Collections.unmodifiableMap(all), progress);
  }

  /**
   * Hears, on the thread that is searching, how many messages have been examined so far. What it
   * throws ends the search.
   */
  public MessageFilter withProgress(LongConsumer examined) {
    return new MessageFilter(states, ids, tenant, attributes, requireNonNull(examined));
  }

  /** See {@link #withStates}. */
  public Set<MessageState> states() {
    return states;
  }

  /** See {@link #withIds}. */
  public Optional<Set<UUID>> ids() {
    return ids;
  }

  /** See {@link #withTenant}. */
  public Optional<String> tenant() {
    return tenant;
  }

  /** See {@link #withAttribute}. */
  public Map<String, String> attributes() {
    return attributes;
  }

  /** See {@link #withProgress}. */
  public LongConsumer progress() {
    return progress;
  }
}
