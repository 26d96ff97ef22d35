package io.okuri.spring.worker;

import io.okuri.Handler;
import io.okuri.Job;
import io.okuri.Message;
import io.okuri.MessageQueue;
import io.okuri.PermanentFailureException;
import io.okuri.spring.queue.Payloads;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Future;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Reads the payloads of some jobs, calls a bean's method with them, and stores its results. */
record MethodHandler(
    BeanMethod<?> method,
    WorkerSignature signature,
    Payloads payloads,
    Supplier<MessageQueue> queue)
    implements Handler.Returning<List<Job>> {

  @Override
  public @Nullable Object start(List<Job> given) throws Exception {
    List<Job> jobs = new ArrayList<>();
    List<Object> values = new ArrayList<>();
    Set<String> stoppedGroups = new HashSet<>();
    for (Job job : given) {
      // The worker offers a FIFO group's later jobs again after one has failed.
      if (job.group().filter(stoppedGroups::contains).isEmpty()) {
        try {
          signature.payload().ifPresent(type -> values.add(payloads.read(job.body(), type)));
          jobs.add(job);
        } catch (IllegalArgumentException e) {
          job.fail(new PermanentFailureException("cannot read the payload", e));
          job.group().ifPresent(stoppedGroups::add);
        }
      }
    }
    if (jobs.isEmpty()) {
      return null;
    }
    Object returned = method.invoke(signature.arguments(values, jobs));
    if (returned instanceof CompletionStage<?> stage) {
      return afterResults(stage, jobs);
    }
    setResults(jobs, returned instanceof Future<?> future ? future.get() : returned);
    return null;
  }

  /** The worker cancels the stage that it is given, which must reach the method's own. */
  private CompletionStage<?> afterResults(CompletionStage<?> stage, List<Job> jobs) {
    if (stage instanceof Future<?> future) {
      Runnable cancelIfUnwanted =
          () -> {
            if (jobs.stream().allMatch(Job::isCancelled)) {
              future.cancel(true);
            }
          };
      jobs.forEach(job -> job.onCancel(cancelIfUnwanted));
    }
    return stage.thenAccept(value -> setResults(jobs, value));
  }

  private void setResults(List<Job> jobs, @Nullable Object returned) {
    if (returned == null) {
      return;
    }
    List<?> results = signature.batch() ? (List<?>) returned : Collections.singletonList(returned);
    for (int i = 0; i < jobs.size(); i++) {
      try {
        WorkerSignature.require(
            results.size() == jobs.size(),
            "the method gave " + results.size() + " results for " + jobs.size() + " jobs");
        setResult(jobs.get(i), results.get(i));
      } catch (IllegalArgumentException e) {
        // The work is done, so it is not tried again. And where no result is kept, none is missed.
        if (queue.get().admin().settings().keep().isPresent()) {
          jobs.get(i).fail(new PermanentFailureException("cannot store the result", e));
        }
      }
    }
  }

  private void setResult(Job job, @Nullable Object result) {
    if (result != null) {
      byte[] bytes = payloads.write(result);
      WorkerSignature.require(
          bytes.length <= Message.MAX_BODY_BYTES, "it has " + bytes.length + " bytes: over 16 MiB");
      job.setResult(bytes);
    }
  }
}
