package io.okuri.engine.worker;

import static io.okuri.engine.world.TestQueue.numbered;
import static org.assertj.core.api.Assertions.assertThat;

import io.okuri.engine.lane.Ordering;
import io.okuri.engine.world.TestQueue;
import io.okuri.engine.world.World;
import java.util.List;
import org.junit.jupiter.api.Test;

class TaskQueueTest {
  @Test
  void aTaskIsEitherKeptOrHandedBackThoughTheQuestionsAnswerChangesAsARealClockDoes() {
    World world = new World();
    TestQueue queue = world.node().create("q");
    queue.send(numbered(10));
    TaskQueue backlog = new TaskQueue(queue.queue().node().prefetched());
    queue
        .receive(10)
        .forEach(
            m ->
                backlog.add(
                    new WorkerTask(
                        m,
                        Ordering.NONE,
                        ClaimDeadlines.of(m.grant(), queue.node().now(), World.START))));
    int[] asked = {0};

    List<WorkerTask> removed = backlog.removeIf(task -> asked[0]++ > 5 || asked[0] == 1);

    assertThat(removed).isNotEmpty();
    assertThat(backlog.take(10)).isNotEmpty().hasSize(10 - removed.size());
  }
}
