package io.okuri.console.page;

import io.okuri.JobChange;
import io.okuri.MessageQueue;
import io.okuri.OkuriException;
import io.okuri.RedriveOptions;
import io.okuri.console.store.BackgroundTasks;
import io.okuri.console.store.QueueWatches;
import io.okuri.console.store.SharedReads;
import io.okuri.console.web.PageException;
import io.okuri.console.web.PageRequest;
import java.io.IOException;
import java.util.List;
import java.util.UUID;
import java.util.function.BiPredicate;
import java.util.function.Consumer;
import java.util.function.Function;

/** Carries out a form's request, logs who made it, and sends the browser on. */
record FormActions(
    SharedReads reads, QueueWatches queues, DeadLetters deadLetters, BackgroundTasks tasks) {
  private static final System.Logger LOG = System.getLogger("io.okuri.console");

  void apply(PageRequest exchange, String name, String action) throws IOException {
    Request request = new Request(this, exchange, name, action);
    switch (action) {
      case "pause" -> request.ofQueue(queue -> queue.admin().pause(), Notice.PAUSED);
      case "resume" -> request.ofQueue(queue -> queue.admin().resume(), Notice.RESUMED);
      case "purge" -> request.ofQueue(queue -> queue.admin().purge(), Notice.PURGED);
      case "send" -> request.send();
      case "cancel" -> request.cancel();
      case "retry" -> request.retry();
      case "redrive-one" -> request.redriveOne();
      case "redrive", "discard" -> request.ofDeadLetters();
      case "pause-schedule" ->
          request.ofSchedule((queue, it) -> queue.schedules().pause(it), Notice.SAVED);
      case "resume-schedule" ->
          request.ofSchedule((queue, it) -> queue.schedules().resume(it), Notice.SAVED);
      case "run-schedule" ->
          request.ofSchedule((queue, it) -> queue.schedules().runNow(it).isPresent(), Notice.RUN);
      default -> throw PageException.notFound("There is no such action.");
    }
  }

  /** Before the change, since one whose outcome is unknown may have been made. */
  static void log(PageRequest exchange, String what) {
    LOG.log(
        System.Logger.Level.INFO,
        (exchange.user() + " asks for " + what).replaceAll("\\p{Cc}|\\R", "?"));
  }

  private record Request(FormActions changes, PageRequest exchange, String name, String action) {
    void ofQueue(Consumer<MessageQueue> change, Notice notice) {
      carryOut(
          "",
          queue -> {
            change.accept(queue);
            return notice.on(page(""));
          });
    }

    void send() throws IOException {
      SendForm form = SendForm.of(exchange);
      try {
        carryOut(
            "",
            queue -> Notice.SENT.on(page("/send")) + "&id=" + queue.send(form.toMessage()).id());
      } catch (IllegalArgumentException | OkuriException | PageException e) {
        form.show(exchange.set("refusal", DisplayText.capitalised("" + e.getMessage())), name);
      }
    }

    void cancel() {
      UUID id = id();
      carryOut(
          " of " + id,
          queue -> {
            JobChange change = queue.cancel(id);
            boolean stays = change.outcome() == JobChange.Outcome.SIGNALLED;
            return Notice.of(change).on(page(stays ? "/messages/" + id : "/messages"));
          });
    }

    void retry() {
      UUID id = id();
      carryOut(" of " + id, queue -> Notice.of(queue.retry(id)).on(page("/messages/" + id)));
    }

    void redriveOne() {
      UUID id = id();
      RedriveOptions one = RedriveOptions.toSource().withIds(List.of(id));
      carryOut(
          " of " + id,
          queue ->
              (queue.admin().redrive(one) > 0 ? Notice.REDRIVEN : Notice.UNCHANGED)
                  .on(page("/messages")));
    }

    void ofSchedule(BiPredicate<MessageQueue, String> change, Notice notice) {
      String schedule = PageRouter.required(exchange, "schedule");
      carryOut(
          " of " + DisplayText.shortened(schedule, 80),
          queue ->
              (change.test(queue, schedule) ? notice : Notice.UNCHANGED).on(page("/schedules")));
    }

    void ofDeadLetters() {
      String group = PageRouter.required(exchange, "group");
      DeadLetters dead = changes.deadLetters();
      long expected = exchange.parameter("expected").map(Long::valueOf).orElse(0L);
      BackgroundTasks.Task task =
          action.equals("redrive")
              ? changes
                  .tasks()
                  .start(name, "Redrive", expected, it -> dead.redrive(name, group, it))
              : changes
                  .tasks()
                  .start(name, "Discard", expected, it -> dead.discard(name, group, it));
      log(
          exchange,
          "%s of the dead letters of %s, group %s, as task %s"
              .formatted(action, name, DisplayText.shortened(group, 40), task.id()));
      exchange.redirect("/tasks/" + task.id());
    }

    /** The change gives the page to go to. */
    private void carryOut(String target, Function<MessageQueue, String> change) {
      log(exchange, action + target + " in the queue " + name);
      exchange.redirect(changes.reads().change(() -> changes.queues().use(name, change)));
    }

    private UUID id() {
      return PageRouter.idOf(PageRouter.required(exchange, "id"));
    }

    private String page(String below) {
      return "/queues/" + name + below;
    }
  }
}
