package io.okuri.simulation.check;

import static java.util.Comparator.comparingLong;
import static java.util.Objects.requireNonNull;
import static java.util.stream.Collectors.groupingBy;
import static java.util.stream.Collectors.toList;
import static java.util.stream.Collectors.toMap;

import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.stream.Stream;

/** A run's events, sorted into calls, and those into the history of each message. */
final class History {
  /** Stored times are whole milliseconds. */
  private static final Duration ROUNDING = Duration.ofMillis(2);

  private final List<Event> events;
  private final Guarantees guarantees;
  private final ViolationCollector findings;
  private final boolean drained;
  private final Map<Long, Call> calls = new LinkedHashMap<>();
  private final Map<String, MessageHistory> messages = new LinkedHashMap<>();
  private final Map<String, Delivery> receipts = new HashMap<>();
  private final Map<Request.Admin, List<Call>> admin = new EnumMap<>(Request.Admin.class);

  private final Map<Request.ById, List<Call>> byId = new HashMap<>();
  private final Event.JobSettings jobSettings;

  /** Reports to {@code findings} whatever fits no message. */
  History(List<Event> events, Guarantees guarantees, ViolationCollector findings) {
    this.events = events;
    this.guarantees = guarantees;
    this.findings = findings;
    this.drained = timeOf(Event.Drained.class) != Call.NEVER;
    this.jobSettings =
        events(Event.JobSettings.class)
            .findAny()
            .orElse(new Event.JobSettings(0, null, null, false));
    pairCalls();
    calls.values().forEach(this::enterRequest);
    calls.values().forEach(this::enterDeliveries);
    calls.values().forEach(this::enterSettlements);
  }

  Guarantees guarantees() {
    return guarantees;
  }

  /** Whether every queue was emptied, so that whatever was not discarded has been seen. */
  boolean drained() {
    return drained;
  }

  <E extends Event> Stream<E> events(Class<E> kind) {
    return events.stream().filter(kind::isInstance).map(kind::cast);
  }

  /** When something first happened, or {@link Call#NEVER}. */
  long timeOf(Class<? extends Event> kind) {
    return events(kind).mapToLong(Event::at).min().orElse(Call.NEVER);
  }

  /** In order of their beginning. */
  Collection<Call> calls() {
    return calls.values();
  }

  /** In order of the beginning of their sends. */
  Collection<MessageHistory> messages() {
    return messages.values();
  }

  MessageHistory historyOf(Delivery delivery) {
    return requireNonNull(messages.get(delivery.message().label()));
  }

  Stream<Delivery> deliveries() {
    return messages().stream().flatMap(message -> message.deliveries().stream());
  }

  /** The deliveries of each group of each FIFO queue. */
  Collection<List<Delivery>> groups() {
    return deliveries()
        .filter(delivery -> delivery.message().sequence() != null)
        .collect(
            groupingBy(d -> d.place() + "/" + d.message().group(), LinkedHashMap::new, toList()))
        .values();
  }

  /** The calls of one kind that may have had an effect. A redrive that fails is only broken off. */
  List<Call> admin(Request.Admin kind) {
    return admin.getOrDefault(kind, List.of());
  }

  Event.JobSettings jobSettings() {
    return jobSettings;
  }

  /** The calls of one kind about a message. */
  List<Call> byId(Request.ById.Action action, MessageHistory message) {
    return byId.getOrDefault(new Request.ById(action, message.label()), List.of());
  }

  /** Whether a cancel may have reached a message before some time. */
  boolean mayBeCancelled(MessageHistory message, long by) {
    return mayHaveActed(Request.ById.Action.CANCEL, message, by, Set.of("CANCELLED", "SIGNALLED"));
  }

  /** Whether a retry may have ended a message's wait before some time. */
  boolean mayBeHurried(MessageHistory message, long by) {
    // A retry ends the wait of a whole FIFO group.
    String group = message.send().group();
    return (group == null
            ? Stream.of(message)
            : messages().stream().filter(other -> group.equals(other.send().group())))
        .anyMatch(other -> mayHaveActed(Request.ById.Action.RETRY, other, by, Set.of("READY")));
  }

  /** The least time after its send at which a message may expire, if it may. */
  Optional<Duration> leastExpiry(MessageHistory message) {
    return Stream.concat(
            Stream.ofNullable(message.send().expireAfter()),
            Stream.ofNullable(jobSettings.expireAfter()))
        .min(Duration::compareTo);
  }

  private boolean mayHaveActed(
      Request.ById.Action action, MessageHistory message, long by, Set<String> answers) {
    return byId(action, message).stream()
        .filter(call -> call.begin() < by)
        .anyMatch(
            call ->
                call.isUnknown()
                    || (call.reply() instanceof Reply.Found found
                        && answers.contains(found.answer())));
  }

  /** Whether an operator may have done something to a queue between two times. */
  boolean mayHave(Request.Admin kind, QueueIncarnation place, long from, long until) {
    return admin(kind).stream()
        .anyMatch(c -> c.place().equals(place) && c.mayActWithin(from, until));
  }

  /** When the first upgrade that may have had an effect began, or {@link Call#NEVER}. */
  long firstUpgrade() {
    return admin(Request.Admin.UPGRADE).stream().mapToLong(Call::begin).min().orElse(Call.NEVER);
  }

  /** The calls that may have claimed or moved any message of a queue between two times. */
  Stream<Call> takers(QueueIncarnation place, long from, long until) {
    return calls().stream()
        .filter(call -> call.mayActWithin(from, until))
        .filter(
            call ->
                call.request() == Request.Admin.REDRIVE
                    || (call.place().equals(place)
                        && (call.request() instanceof Request.Receive
                            || call.request() instanceof Request.Work)));
  }

  /** By how many nanoseconds a timing may be off, if there is any bound. */
  OptionalLong slack() {
    return guarantees.skew().stream().mapToLong(skew -> skew.plus(ROUNDING).toNanos()).findAny();
  }

  private void pairCalls() {
    long quiet = timeOf(Event.Quiet.class);
    Map<Long, Event.Ended> ends = events(Event.Ended.class).collect(toMap(e -> e.call(), e -> e));
    Event.Ended silence = new Event.Ended(Call.NEVER, 0, new Reply.Unknown("no answer"));
    for (Event.Began began : events(Event.Began.class).sorted(comparingLong(Event::at)).toList()) {
      Event.Ended ended = ends.getOrDefault(began.call(), silence);
      // A worker that has given up may have left writes on their way.
      boolean open =
          ended.reply() instanceof Reply.Unknown || began.request() instanceof Request.Work;
      long latest = began.at() < quiet ? quiet : Call.NEVER;
      calls.put(
          began.call(),
          new Call(
              began.call(),
              began.client(),
              began.place(),
              began.request(),
              ended.reply(),
              began.at(),
              ended.at(),
              open ? latest : ended.at()));
    }
  }

  private void enterRequest(Call call) {
    if (call.request() instanceof Request.Send send) {
      messages.put(send.label(), new MessageHistory(call, send, new ArrayList<>()));
    } else if (call.request() instanceof Request.ById request) {
      byId.computeIfAbsent(request, unseen -> new ArrayList<>()).add(call);
    } else if (call.request() instanceof Request.Admin kind
        && (!call.failed() || kind == Request.Admin.REDRIVE)) {
      admin.computeIfAbsent(kind, unseen -> new ArrayList<>()).add(call);
      if (kind == Request.Admin.PURGE_WITH_KEYS) {
        admin.computeIfAbsent(Request.Admin.PURGE, unseen -> new ArrayList<>()).add(call);
      }
    }
  }

  private void enterDeliveries(Call call) {
    if (call.reply() instanceof Reply.Received received) {
      received.messages().forEach(message -> enter(new Delivery(call, message, call.begin())));
    } else if (call.request() instanceof Request.Job job) {
      Call worker = requireNonNull(calls.get(job.worker()));
      Delivery delivery = new Delivery(call, job.message(), worker.begin());
      if (call.reply() instanceof Reply.Handled handled) {
        delivery.add(
            new Settlement(
                call,
                handled.verdict(),
                Duration.ZERO,
                call.returned(),
                Settlement.Result.UNKNOWN));
      }
      enter(delivery);
    }
  }

  private void enter(Delivery delivery) {
    MessageHistory messageHistory = messages.get(delivery.message().label());
    if (messageHistory == null) {
      findings.add("a message was delivered that nobody sent", delivery.call());
      return;
    }
    messageHistory.deliveries().add(delivery);
    String receipt = delivery.message().receipt();
    if (receipt != null && receipts.put(receipt, delivery) != null) {
      findings.add("one receipt was given out twice", messageHistory);
    }
  }

  private void enterSettlements(Call call) {
    if (call.request() instanceof Request.Settle settle) {
      for (int i = 0; i < settle.receipts().size(); i++) {
        Delivery delivery = receipts.get(settle.receipts().get(i));
        if (delivery != null) {
          delivery.add(
              new Settlement(
                  call, settle.verdict(), settle.time(), call.begin(), resultOf(call, i)));
        }
      }
    }
  }

  private static Settlement.Result resultOf(Call call, int receipt) {
    if (call.reply() instanceof Reply.Settled settled) {
      return settled.applied().get(receipt) ? Settlement.Result.APPLIED : Settlement.Result.STALE;
    }
    return call.failed() ? Settlement.Result.FAILED : Settlement.Result.UNKNOWN;
  }
}
