package io.okuri.spring.worker;

import static io.okuri.spring.worker.WorkerSignature.require;

import io.okuri.Handler;
import io.okuri.Job;
import io.okuri.Message;
import io.okuri.QueueNotFoundException;
import io.okuri.Schedule;
import io.okuri.ScheduleStatus;
import io.okuri.Schedules;
import io.okuri.spring.OkuriScheduled;
import io.okuri.spring.queue.ConfigurationException;
import java.time.ZoneId;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.ConcurrentSkipListSet;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.boot.convert.DurationStyle;

/**
 * The methods that have {@link OkuriScheduled}. Their schedules share one queue and one worker.
 *
 * <p>A schedule with no method is not removed at start-up, since during a deploy it may be another
 * version's. Its run fails here, so that any replica that has the method can take it. Only when a
 * run has used up its attempts is the schedule removed.
 */
public final class RecurringJobs {
  private static final Logger LOG = LoggerFactory.getLogger(RecurringJobs.class);
  private static final String OFF = "-";

  private record Recurring(BeanMethod<?> method, Schedule schedule, MethodHandler handler) {}

  private final WorkerMethods methods;
  private final String queue;
  private final Map<String, Recurring> byName = new TreeMap<>();
  private final Set<String> unknown = new ConcurrentSkipListSet<>();

  public RecurringJobs(WorkerMethods methods, String queue) {
    this.methods = methods;
    this.queue = queue;
  }

  /** The stored schedules for which this replica has no method. */
  List<String> unknown() {
    return List.copyOf(unknown);
  }

  /** The worker for all of them, if there are any. Also declares its queue. */
  Optional<WorkerDefinition> define() {
    for (BeanMethod<OkuriScheduled> method :
        BeanMethod.findAll(methods.beans(), OkuriScheduled.class)) {
      if (!methods.resolve(method.annotation().cron()).equals(OFF)) {
        ConfigurationException.blaming(method.toString(), () -> add(method));
      }
    }
    if (byName.isEmpty()) {
      return Optional.empty();
    }
    methods.queues().declare(queue, options -> options.withFormat(2));
    Handler.Returning<List<Job>> handler = this::run;
    return Optional.of(
        new WorkerDefinition(
            "okuri.recurring-queue", queue, false, byName.size(), 0, handler, List.of()));
  }

  /** Stores the schedules, and warns of any others that the queue has. */
  void store() {
    try {
      methods.queues().get(queue);
    } catch (QueueNotFoundException e) {
      return; // The application has no recurring job, and never had one.
    }
    byName.forEach(
        (name, job) ->
            ConfigurationException.blaming(
                job.method().toString(),
                () -> schedules().put(name, job.schedule(), Message.of(""))));
    schedules().list().stream()
        .map(ScheduleStatus::name)
        .filter(name -> !byName.containsKey(name))
        .forEach(unknown::add);
    for (String name : unknown) {
      LOG.warn(
          "The schedule {} has no @OkuriScheduled method here. If no other replica has one, remove"
              + " it with: okuri unschedule {} {}",
          name,
          queue,
          name);
    }
  }

  private Recurring add(BeanMethod<OkuriScheduled> method) {
    OkuriScheduled asked = method.annotation();
    WorkerSignature signature = WorkerSignature.of(method.declared(), method.owner());
    require(signature.payload().isEmpty() && !signature.batch(), "it may take only a Job");
    String name =
        asked.name().isEmpty()
            ? method.owner().getSimpleName() + "." + method.declared().getName()
            : methods.resolve(asked.name());
    Recurring job =
        new Recurring(method, scheduleOf(asked), methods.handlerOf(method, signature, queue));
    require(byName.put(name, job) == null, "another schedule has the name " + name);
    return job;
  }

  private Schedule scheduleOf(OkuriScheduled asked) {
    String cron = methods.resolve(asked.cron());
    String every = methods.resolve(asked.every());
    String zone = methods.resolve(asked.zone());
    require(cron.isEmpty() != every.isEmpty(), "it needs either cron or every");
    Schedule schedule =
        cron.isEmpty() ? Schedule.every(DurationStyle.detectAndParse(every)) : Schedule.cron(cron);
    return (zone.isEmpty() ? schedule : schedule.withZone(ZoneId.of(zone)))
        .withOverlap(asked.overlap())
        .withCatchUp(asked.catchUp());
  }

  private @Nullable Object run(List<Job> jobs) throws Exception {
    Job job = jobs.get(0);
    String name = job.attributes().getOrDefault(Schedule.NAME_ATTRIBUTE, "");
    Recurring known = byName.get(name);
    if (known != null) {
      return known.handler().start(jobs);
    }
    if (job.isLastAttempt() && !name.isEmpty() && schedules().remove(name)) {
      unknown.remove(name);
      LOG.warn("Removed the schedule {} of {}, since no replica has its method", name, queue);
    }
    throw new IllegalStateException("this replica has no @OkuriScheduled method named " + name);
  }

  private Schedules schedules() {
    return methods.queues().get(queue).schedules();
  }
}
