package io.okuri.spring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.observation.Observation;
import io.micrometer.observation.ObservationHandler;
import io.micrometer.observation.transport.ReceiverContext;
import io.micrometer.observation.transport.SenderContext;
import io.okuri.spi.ConditionalObjectStore;
import java.lang.reflect.Proxy;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;
import org.springframework.context.ApplicationContext;
import org.springframework.test.util.ReflectionTestUtils;

class ObservabilityTest extends Applications {
  private volatile CompletableFuture<Void> thawed = CompletableFuture.completedFuture(null);

  static class Works {
    @OkuriWorker(queue = "q")
    void work() {}
  }

  @Test
  void aReplicaThatOnlySendsSaysThatItsStoreHasFrozenAndThenThatItIsBack() {
    ConditionalObjectStore real = store;
    store =
        (ConditionalObjectStore)
            Proxy.newProxyInstance(
                getClass().getClassLoader(),
                new Class<?>[] {ConditionalObjectStore.class},
                (proxy, method, arguments) -> {
                  thawed.join();
                  return method.invoke(real, arguments);
                });
    ApplicationContext application = start(Works.class, "okuri.worker.enabled=false");
    assertThat(health(application)).startsWith("UP");

    thawed = new CompletableFuture<>();
    try {
      await().atMost(PATIENCE).until(() -> health(application).startsWith("DOWN"));
      assertThat(health(application)).contains("store=it has answered no request for");
    } finally {
      thawed.complete(null);
    }
    await().atMost(PATIENCE).until(() -> health(application).startsWith("UP"));
  }

  @Test
  void aWorkerThatHasStoppedMakesTheReplicaUnhealthy() {
    ApplicationContext application = start(Works.class);

    okuri.queue("q").admin().delete();

    await().atMost(PATIENCE).until(() -> health(application).matches("DOWN.*worker of q=.*"));
  }

  /** Stands for a tracer, whose propagator does the same. */
  static class Propagates implements ObservationHandler<Observation.Context> {
    final List<String> received = new CopyOnWriteArrayList<>();

    @Override
    @SuppressWarnings("unchecked")
    public void onStart(Observation.Context context) {
      if (context instanceof SenderContext) {
        var send = (SenderContext<Object>) context;
        send.getSetter().set(send.getCarrier(), "traceparent", "the send");
      } else if (context instanceof ReceiverContext) {
        var process = (ReceiverContext<Object>) context;
        received.add(process.getGetter().get(process.getCarrier(), "traceparent"));
      }
    }

    @Override
    public boolean supportsContext(Observation.Context context) {
      return true;
    }
  }

  @Test
  void aJobIsTracedFromItsSendAndCounted() {
    ApplicationContext application = start(Works.class, Propagates.class, "okuri.queues.q.keep=1h");

    finished("q", okuri.send("q", "job").id());

    assertThat(application.getBean(Propagates.class).received).containsExactly("the send");
    MeterRegistry meters = application.getBean(MeterRegistry.class);
    assertThat(meters.get("okuri.process").tag("queue", "q").timer().count()).isOne();
    await().until(() -> meters.get("okuri.commits").tag("queue", "q").counter().count() > 0);
    await().until(() -> meters.get("okuri.queue.delayed").tag("queue", "q").gauge().value() == 0);
  }

  /** By reflection, since the types are in other packages in each version of Boot. */
  private static String health(ApplicationContext application) {
    Object health =
        ReflectionTestUtils.invokeMethod(application.getBean("okuriHealthIndicator"), "health");
    return health.toString();
  }
}
