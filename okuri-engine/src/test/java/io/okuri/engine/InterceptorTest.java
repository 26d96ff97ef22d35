package io.okuri.engine;

import static java.util.concurrent.CompletableFuture.completedFuture;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.okuri.Handler;
import io.okuri.HandlerInterceptor;
import io.okuri.Job;
import io.okuri.Message;
import io.okuri.MessageQueue;
import io.okuri.Okuri;
import io.okuri.OkuriOptions;
import io.okuri.QueueOptions;
import io.okuri.local.MemoryStore;
import java.io.IOException;
import java.lang.reflect.Proxy;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.CancellationException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

@Timeout(120)
class InterceptorTest {
  private final Okuri okuri =
      Okuri.open(new MemoryStore(), OkuriOptions.defaults().withLinger(Duration.ZERO));
  private final MessageQueue queue =
      okuri.openOrCreate("q", QueueOptions.none().withMaxAttempts(1));
  private final List<String> steps = new CopyOnWriteArrayList<>();

  @AfterEach
  void close() {
    okuri.close();
  }

  @Test
  void theFirstAddedIsOutermostAndSharesTheHandlersThread() {
    ThreadLocal<String> context = new ThreadLocal<>();
    queue.send(Message.of("a"));

    queue
        .worker(job -> steps.add("handler in " + context.get()))
        .intercept(noting("outer"))
        .intercept(
            call -> {
              context.set(call.jobs().get(0).text());
              return noting("inner").intercept(call);
            })
        .untilEmpty()
        .run();

    assertThat(steps).containsExactly("outer", "inner", "handler in a", "/inner", "/outer");
    assertThat(queue.stats().totals().orElseThrow().acked()).isOne();
  }

  @Test
  void whatItThrowsFailsTheJob() {
    queue.send(Message.of("a"));

    queue
        .worker(job -> steps.add("handler"))
        .intercept(
            call -> {
              throw new IOException("no connection");
            })
        .untilEmpty()
        .run();

    assertThat(steps).isEmpty();
    assertThat(okuri.queue("q-dlq").peek().toList().get(0).deadLetter().orElseThrow().error())
        .contains("no connection");
  }

  @Test
  @SuppressWarnings("FutureReturnValueIgnored") // The worker awaits what its handler returns.
  void itSeesTheLateFailureOfAHandlersStageAndCanTurnItIntoAnAck() {
    queue.send(Message.of("a"));

    queue
        .worker(job -> completedFuture("x").thenAcceptAsync(Integer::parseInt))
        .intercept(
            call ->
                call.proceed()
                    .handle(
                        (value, failure) ->
                            steps.add(failure.getCause().getClass().getSimpleName())))
        .untilEmpty()
        .run();

    assertThat(steps).containsExactly("NumberFormatException");
    assertThat(queue.stats().totals().orElseThrow().acked()).isOne();
  }

  @Test
  @SuppressWarnings("unchecked")
  void aProxyAroundAHandlerSeesHandleCalled() {
    Handler<Job> target = job -> steps.add("target");
    Object proxy =
        Proxy.newProxyInstance(
            getClass().getClassLoader(),
            new Class<?>[] {Handler.class},
            (self, method, arguments) -> {
              steps.add(method.getName());
              return method.invoke(target, arguments);
            });
    queue.send(Message.of("a"));

    queue.worker((Handler<Job>) proxy).untilEmpty().run();

    assertThat(steps).containsExactly("handle", "target");
  }

  @Test
  void oneThatWaitsIsCancelledWithItsJobAndTheHandlerIsThenNotCalled() {
    CompletableFuture<Void> permit = new CompletableFuture<>();
    CompletableFuture<Callable<?>> late = new CompletableFuture<>();
    queue.send(Message.of("a"));

    queue
        .worker(job -> steps.add("handler"))
        .intercept(
            call -> {
              late.complete(call::proceed);
              return permit;
            })
        .maxRunTime(Duration.ofSeconds(1))
        .untilEmpty()
        .run();

    assertThatThrownBy(permit::join).isInstanceOf(CancellationException.class);
    assertThatThrownBy(late.join()::call).isInstanceOf(CancellationException.class);
    assertThat(steps).isEmpty();
  }

  private HandlerInterceptor noting(String name) {
    return call -> {
      steps.add(name);
      return call.proceed().whenComplete((value, failure) -> steps.add("/" + name));
    };
  }
}
