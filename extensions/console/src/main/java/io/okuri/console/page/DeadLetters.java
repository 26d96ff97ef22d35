package io.okuri.console.page;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.okuri.DeadLetter;
import io.okuri.JobChange;
import io.okuri.MessageFilter;
import io.okuri.MessagePage;
import io.okuri.MessageQueue;
import io.okuri.MessageState;
import io.okuri.QueueNotFoundException;
import io.okuri.QueuedMessage;
import io.okuri.RedriveOptions;
import io.okuri.console.store.BackgroundTasks;
import io.okuri.console.store.QueueWatches;
import io.okuri.console.store.SharedReads;
import io.okuri.console.web.PageRequest;
import java.io.IOException;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.function.BiConsumer;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** A queue's dead letters, in groups that have the same error but for its numbers and ids. */
record DeadLetters(SharedReads reads, QueueWatches queues, MessageContents contents) {
  /** Stands for every group. */
  static final String ALL = "all";

  private static final MessageFilter READY = MessageFilter.all().withStates(MessageState.READY);
  private static final int PAGES = 10;
  private static final int PAGE = 1_000;
  private static final int GROUPS = 50;
  private static final int SAMPLES = 3;

  /** A task stops only between batches, so that its count is exact. */
  private static final int BATCH = 2_000;

  /** Ids and numbers, but not an HTTP status, which tells one fault from another. */
  private static final Pattern PARTICULAR =
      Pattern.compile(
          "\\p{XDigit}{8}(-\\p{XDigit}{4}){3}-\\p{XDigit}{12}|(?<!\\d|HTTP |[Ss]tatus |[Cc]ode )\\d+");

  record Sample(String id, String preview, DisplayText.Time sent) {}

  record Group(String key, long size, String howMany, String error, List<Sample> samples) {}

  /** It is {@code partial} if there are more than were read. */
  record Model(
      String deadLetterQueue,
      long total,
      String howMany,
      boolean partial,
      boolean onlyOthers,
      List<Group> groups,
      String omitted) {
    boolean any() {
      return total > 0 || partial;
    }

    long sizeOf(String key) {
      return key.equals(ALL)
          ? total
          : groups.stream().filter(group -> group.key().equals(key)).mapToLong(Group::size).sum();
    }
  }

  void show(PageRequest exchange, String name) throws IOException {
    exchange.set("onDeadLetters", true);
    exchange.render("dead-letters", "Dead letters of " + name, of(name));
  }

  Model of(String name) {
    return reads.read(List.of("dead letters", name), () -> read(name));
  }

  void redrive(String name, String key, BackgroundTasks.Task task) {
    RedriveOptions options =
        RedriveOptions.toSource().withProgress(ids -> task.advance(ids.size()));
    inBatches(name, key, task, (dead, ids) -> dead.admin().redrive(options.withIds(ids)));
  }

  void discard(String name, String key, BackgroundTasks.Task task) {
    inBatches(
        name,
        key,
        task,
        (dead, ids) ->
            dead.cancelAll(
                READY.withIds(ids),
                change -> task.advance(change.outcome() == JobChange.Outcome.CANCELLED ? 1 : 0)));
  }

  private void inBatches(
      String name,
      String key,
      BackgroundTasks.Task task,
      BiConsumer<MessageQueue, List<UUID>> change) {
    MessageQueue dead = queues.use(deadLetterQueueOf(name), queue -> queue);
    try (Stream<QueuedMessage> all = dead.peek(READY)) {
      List<UUID> ids = new ArrayList<>();
      for (Iterator<QueuedMessage> messages = all.iterator();
          !task.wasStopped() && messages.hasNext(); ) {
        QueuedMessage message = messages.next();

        if (errorOf(message, name)
            .filter(error -> key.equals(ALL) || key.equals(keyOf(error)))
            .isPresent()) {
          ids.add(message.id());
        }
        if (ids.size() == BATCH || (!ids.isEmpty() && !messages.hasNext())) {
          change.accept(dead, List.copyOf(ids));
          ids.clear();
        }
      }
    }
  }

  private Model read(String name) {
    String dead = deadLetterQueueOf(name);
    Map<String, Group> groups = new LinkedHashMap<>();
    Optional<String> next = Optional.empty();
    boolean others = false;
    try {
      for (int i = 0; i == 0 || (i < PAGES && next.isPresent()); i++) {
        Optional<String> token = next;
        MessagePage page =
            queues.use(
                dead,
                queue ->
                    token.isEmpty()
                        ? queue.peekPage(READY, PAGE)
                        : queue.peekPage(READY, PAGE, token.get()));
        for (QueuedMessage message : page.messages()) {
          errorOf(message, name).ifPresent(error -> add(groups, message, error));
        }
        others |= !page.messages().isEmpty();
        next = page.next();
      }
    } catch (QueueNotFoundException e) {
      // It is created by its first dead letter.
    }

    long total = groups.values().stream().mapToLong(Group::size).sum();
    return new Model(
        dead,
        total,
        DisplayText.count(total, "dead letter"),
        next.isPresent(),
        groups.isEmpty() && others,
        groups.values().stream()
            .sorted(Comparator.comparingLong(group -> -group.size()))
            .limit(GROUPS)
            .toList(),
        groups.size() > GROUPS ? DisplayText.number(groups.size() - GROUPS) : "");
  }

  private void add(Map<String, Group> groups, QueuedMessage message, String error) {
    String key = keyOf(error);
    Group group =
        groups.getOrDefault(key, new Group(key, 0, "", contents.error(error), new ArrayList<>()));
    if (group.samples().size() < SAMPLES) {
      group
          .samples()
          .add(
              new Sample(
                  message.id().toString(),
                  contents.preview(message.body()),
                  DisplayText.Time.of(message.sentAt())));
    }
    long size = group.size() + 1;
    groups.put(
        key,
        new Group(key, size, DisplayText.count(size, "message"), group.error(), group.samples()));
  }

  private String deadLetterQueueOf(String name) {
    return queues.use(name, queue -> queue.admin().settings().deadLetterQueue().value());
  }

  /** Other queues may share the dead-letter queue. */
  private static Optional<String> errorOf(QueuedMessage message, String source) {
    return message
        .deadLetter()
        .filter(dead -> dead.source().value().equals(source))
        .map(DeadLetter::error);
  }

  private static String keyOf(String error) {
    return UUID.nameUUIDFromBytes(PARTICULAR.matcher(error).replaceAll("#").getBytes(UTF_8))
        .toString();
  }
}
