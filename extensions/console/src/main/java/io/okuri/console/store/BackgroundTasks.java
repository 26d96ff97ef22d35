package io.okuri.console.store;

import io.okuri.console.web.PageException;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.Consumer;

/** Changes to many messages, which go on in the background. Only this process knows of them. */
public final class BackgroundTasks implements AutoCloseable {
  private static final System.Logger LOG = System.getLogger("io.okuri.console");
  private static final int AT_ONCE = 2;
  private static final int REMEMBERED = 32;

  /** One change, and how far it has got. */
  public static final class Task {
    private final String id = UUID.randomUUID().toString();
    private final String queue;
    private final String what;
    private final long expected;
    private final AtomicLong done = new AtomicLong();
    private volatile boolean stopping;
    private volatile boolean running = true;
    private volatile String error = "";

    private Task(String queue, String what, long expected) {
      this.queue = queue;
      this.what = what;
      this.expected = expected;
    }

    /** Counts messages that have been changed. */
    public void advance(long messages) {
      done.addAndGet(messages);
    }

    public void stop() {
      stopping = running;
    }

    public String id() {
      return id;
    }

    public String queue() {
      return queue;
    }

    public String what() {
      return what;
    }

    public long done() {
      return done.get();
    }

    /** How many there were thought to be. */
    public long expected() {
      return Math.max(expected, done());
    }

    public boolean isRunning() {
      return running;
    }

    public boolean wasStopped() {
      return stopping;
    }

    /** Empty unless it has failed. */
    public String error() {
      return error;
    }
  }

  private final SharedReads reads;
  private final ExecutorService threads = SharedReads.pool("okuri-console-task", AT_ONCE, AT_ONCE);

  /** Guarded by this. */
  private final Deque<Task> recent = new ArrayDeque<>();

  public BackgroundTasks(SharedReads reads) {
    this.reads = reads;
  }

  public synchronized Task start(String queue, String what, long expected, Consumer<Task> work) {
    if (recent.stream().filter(Task::isRunning).count() >= AT_ONCE) {
      throw new PageException(429, "Busy", "Two tasks are running already. Wait for one to end.");
    }
    if (recent.size() >= REMEMBERED) {
      recent.stream().filter(old -> !old.isRunning()).findFirst().ifPresent(recent::remove);
    }
    Task task = new Task(queue, what, expected);
    recent.addLast(task);
    threads.execute(() -> run(task, work));
    return task;
  }

  public synchronized Optional<Task> find(String id) {
    return recent.stream().filter(task -> task.id().equals(id)).findAny();
  }

  @Override
  public void close() {
    threads.shutdownNow();
  }

  private void run(Task task, Consumer<Task> work) {
    try {
      work.accept(task);
    } catch (RuntimeException e) {
      task.error = "" + e.getMessage();
    } finally {
      reads.forgetAll();
      task.running = false;
      LOG.log(
          System.Logger.Level.INFO,
          "task " + task.id + " ended, after " + task.done + " messages. " + task.error);
    }
  }
}
