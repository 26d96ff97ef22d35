package io.okuri.console.page;

import io.okuri.Okuri;
import io.okuri.OkuriException;
import io.okuri.QueueName;
import io.okuri.QueueNotFoundException;
import io.okuri.StoreException;
import io.okuri.UnknownOutcomeException;
import io.okuri.console.store.BackgroundTasks;
import io.okuri.console.store.QueueWatches;
import io.okuri.console.store.SharedReads;
import io.okuri.console.web.Assets;
import io.okuri.console.web.PageException;
import io.okuri.console.web.PageRequest;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.UUID;

/** Finds the page or the change for an address, and turns failures into pages. */
public final class PageRouter implements AutoCloseable {
  private final SharedReads reads;
  private final QueueWatches queues;
  private final BackgroundTasks tasks;
  private final MessageContents contents;
  private final DeadLetters deadLetters;

  public PageRouter(Okuri node, boolean hideBodies) {
    this.reads = new SharedReads(node);
    this.queues = new QueueWatches(node);
    this.tasks = new BackgroundTasks(reads);
    this.contents = new MessageContents(hideBodies);
    this.deadLetters = new DeadLetters(reads, queues, contents);
  }

  public void handle(PageRequest exchange) throws IOException {
    try {
      exchange.admit();
      route(exchange, exchange.path());
    } catch (PageException | OkuriException | IllegalArgumentException e) {
      exchange.renderProblem(problemOf(e));
    }
  }

  @Override
  public void close() {
    tasks.close();
    reads.close();
    queues.close();
  }

  static UUID idOf(String text) {
    try {
      return UUID.fromString(text.strip());
    } catch (IllegalArgumentException e) {
      throw new IllegalArgumentException("that is not a message's id, which is a UUID", e);
    }
  }

  static String required(PageRequest exchange, String parameter) {
    return exchange
        .parameter(parameter)
        .orElseThrow(() -> new IllegalArgumentException("the request has no " + parameter));
  }

  private void route(PageRequest exchange, List<String> path) throws IOException {
    exchange
        .parameter("done")
        .flatMap(Notice::textOf)
        .ifPresent(text -> exchange.set("notice", text));
    if (path.isEmpty()) {
      new OverviewPage(reads, queues).show(exchange);
    } else if (path.size() == 2 && path.get(0).equals("assets")) {
      Assets.serve(exchange, path.get(1));
    } else if (path.size() == 2 && path.get(0).equals("tasks")) {
      task(exchange, path.get(1));
    } else if (path.size() >= 2 && path.get(0).equals("queues")) {
      String name = new QueueName(path.get(1)).value();
      ofQueue(exchange.set("queue", name), name, path.subList(2, path.size()));
    } else {
      throw PageException.notFound("There is no such page.");
    }
  }

  private void ofQueue(PageRequest exchange, String name, List<String> path) throws IOException {
    String page = String.join("/", path);
    if (exchange.isPost()) {
      new FormActions(reads, queues, deadLetters, tasks).apply(exchange, name, page);
    } else if (path.size() == 2 && page.startsWith("messages/")) {
      new JobPage(reads, queues, contents).show(exchange, name, idOf(path.get(1)));
    } else if (page.matches("messages/[^/]+/(body|result)")) {
      new JobPage(reads, queues, contents).download(exchange, name, idOf(path.get(1)), path.get(2));
    } else {
      switch (page) {
        case "" -> new QueuePage(reads, queues).show(exchange, name);
        case "messages" -> new MessageListPage(reads, queues, contents).show(exchange, name);
        case "dead-letters" -> deadLetters.show(exchange, name);
        case "schedules" -> new SchedulesPage(reads, queues, contents).show(exchange, name);
        case "send" -> {
          exchange.parameter("id").ifPresent(id -> exchange.set("noticeId", idOf(id).toString()));
          SendForm.of(exchange).show(exchange, name);
        }
        default -> new Confirmations(reads, queues, deadLetters).show(exchange, name, page);
      }
    }
  }

  private void task(PageRequest exchange, String id) throws IOException {
    BackgroundTasks.Task task =
        tasks
            .find(id)
            .orElseThrow(
                () ->
                    PageException.notFound(
                        "Only the console that began a task knows of it, and only for a while."));
    if (exchange.isPost()) {
      FormActions.log(exchange, "a stop of task " + task.id());
      task.stop();
      exchange.redirect("/tasks/" + task.id());
      return;
    }
    boolean running = task.isRunning();
    exchange
        .set("queue", task.queue())
        .set("onDeadLetters", true)
        .set("live", running)
        .set("quickly", true);
    exchange.render(
        "task",
        task.what() + " of dead letters",
        Map.of(
            "task",
            task,
            "running",
            running,
            "howMany",
            DisplayText.count(task.done(), "message")));
  }

  private static PageException problemOf(RuntimeException failure) {
    String detail = DisplayText.capitalised("" + failure.getMessage());
    if (failure instanceof PageException problem) {
      return problem;
    } else if (failure instanceof QueueNotFoundException) {
      return PageException.notFound(detail);
    } else if (failure instanceof StoreException) {
      return new PageException(503, "The store is not answering", detail);
    } else if (failure instanceof UnknownOutcomeException) {
      return new PageException(503, "It may or may not have been done", detail);
    }
    return failure instanceof OkuriException
        ? new PageException(409, "That could not be done", detail)
        : new PageException(400, "That is not valid", detail);
  }
}
