package io.okuri.console;

import static org.awaitility.Awaitility.await;

import io.okuri.Job;
import io.okuri.Message;
import io.okuri.MessageQueue;
import io.okuri.Okuri;
import io.okuri.OkuriOptions;
import io.okuri.PermanentFailureException;
import io.okuri.QueueOptions;
import io.okuri.local.MemoryStore;
import io.okuri.spi.ConditionalObjectStore;
import java.lang.reflect.Proxy;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Function;
import java.util.logging.Level;
import java.util.logging.Logger;
import org.eclipse.jetty.ee10.servlet.ServletContextHandler;
import org.eclipse.jetty.server.Server;
import org.junit.jupiter.api.AfterEach;

/** An application's node, and a console with a node of its own whose requests are counted. */
abstract class ConsoleTestBase {
  static final ConsoleOptions WRITABLE = ConsoleOptions.defaults().withReadOnly(false);
  static final QueueOptions KEEP = QueueOptions.none().withKeep(Duration.ofHours(1));
  private static final OkuriOptions QUICK =
      OkuriOptions.defaults().withLinger(Duration.ZERO).withIdlePoll(Duration.ofMillis(50));

  /** These tests fail jobs by the thousand, and each failure would log its stack trace. */
  private static final Logger ENGINE_LOG = Logger.getLogger("io.okuri");

  static {
    ENGINE_LOG.setLevel(Level.SEVERE);
  }

  enum Mount {
    STANDALONE,
    UNDER_A_PATH
  }

  final MemoryStore store = new MemoryStore();
  final Okuri application = Okuri.open(store, QUICK.withName("<b>shop</b>"));
  final AtomicInteger requests = new AtomicInteger();
  final Deque<AutoCloseable> toClose = new ArrayDeque<>(List.of(application));

  /** The console's requests to the store wait for this. */
  volatile CompletableFuture<Void> thawed = CompletableFuture.completedFuture(null);

  HttpClient http = HttpClient.newHttpClient();
  URI root;

  Okuri consoleNode() {
    Object watched =
        Proxy.newProxyInstance(
            getClass().getClassLoader(),
            new Class<?>[] {ConditionalObjectStore.class},
            (proxy, method, arguments) -> {
              requests.incrementAndGet();
              thawed.join();
              return method.invoke(store, arguments);
            });
    toClose.push(Okuri.open((ConditionalObjectStore) watched, QUICK));
    return (Okuri) toClose.element();
  }

  void serve(ConsoleServer.Builder builder) {
    ConsoleServer server = builder.port(0).start(consoleNode());
    toClose.push(server);
    root = server.uri();
  }

  void serve(Mount mount, ConsoleOptions options) throws Exception {
    if (mount == Mount.STANDALONE) {
      serve(ConsoleServer.builder().options(options));
      return;
    }
    Server server = new Server(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0));
    ServletContextHandler context = new ServletContextHandler("/shop");
    context.addServlet(new ConsoleServlet(consoleNode(), options), "/admin/queues/*");
    server.setHandler(context);
    server.start();
    toClose.push(server::stop);
    root = URI.create("http://127.0.0.1:" + server.getURI().getPort() + "/shop/admin/queues/");
  }

  HttpResponse<String> get(String path, String... headers) throws Exception {
    return call(HttpRequest.newBuilder(root.resolve(path)), headers);
  }

  HttpResponse<String> post(String path, String form, String... headers) throws Exception {
    return call(
        HttpRequest.newBuilder(root.resolve(path))
            .header("Content-Type", "application/x-www-form-urlencoded")
            .POST(HttpRequest.BodyPublishers.ofString(form)),
        headers);
  }

  /** Makes each message a dead letter. */
  static void kill(MessageQueue queue, List<Message> messages, Function<Job, String> error) {
    long before = queue.stats().deadLetters();
    queue.sendAll(messages);
    queue
        .batchWorker(
            1000,
            jobs -> {
              jobs.forEach(job -> job.fail(new PermanentFailureException(error.apply(job))));
            })
        .untilEmpty()
        .run();
    until(() -> queue.stats().deadLetters() == before + messages.size());
  }

  static void until(Callable<Boolean> condition) {
    await().pollInSameThread().ignoreExceptions().atMost(Duration.ofSeconds(60)).until(condition);
  }

  @AfterEach
  void closeAll() throws Exception {
    thawed.complete(null);
    for (AutoCloseable part : toClose) {
      part.close();
    }
  }

  private HttpResponse<String> call(HttpRequest.Builder request, String... headers)
      throws Exception {
    return http.send(
        (headers.length == 0 ? request : request.headers(headers)).build(),
        HttpResponse.BodyHandlers.ofString());
  }
}
