package io.okuri.spring.worker;

import io.okuri.Job;
import java.lang.reflect.Method;
import java.lang.reflect.Type;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Flow;
import java.util.concurrent.Future;
import java.util.stream.Stream;
import org.springframework.core.GenericTypeResolver;
import org.springframework.core.ResolvableType;
import org.springframework.core.annotation.AnnotatedElementUtils;
import org.springframework.scheduling.annotation.Async;
import org.springframework.util.ClassUtils;

/**
 * What an annotated method takes and gives.
 *
 * @param takesJob for each parameter, whether it is the job, and not the payload
 * @param payload the type of one message's payload
 */
record WorkerSignature(
    List<Boolean> takesJob, Optional<Type> payload, boolean batch, boolean async) {
  /**
   * Reads a method's signature.
   *
   * @throws IllegalArgumentException if a worker cannot call it
   */
  static WorkerSignature of(Method method, Class<?> owner) {
    List<Boolean> takesJob = new ArrayList<>();
    Optional<Type> payload = Optional.empty();
    int lists = 0;
    for (Type declared : method.getGenericParameterTypes()) {
      ResolvableType type =
          ResolvableType.forType(GenericTypeResolver.resolveType(declared, owner));
      if (type.toClass() == List.class) {
        lists++;
        type = type.getGeneric();
        require(type.resolve() != null, "its list does not say what its elements are");
      }
      // A QueuedMessage will do for a job, but an Object is a payload.
      boolean isJob = type.toClass().isInterface() && type.toClass().isAssignableFrom(Job.class);
      require(
          isJob || !type.toClass().getPackageName().equals(Job.class.getPackageName()),
          "it takes a " + type.toClass().getSimpleName() + ". Take a Job for that");
      takesJob.add(isJob);
      payload = isJob ? payload : Optional.of(type.getType());
    }
    require(
        Collections.frequency(takesJob, true) <= 1 && Collections.frequency(takesJob, false) <= 1,
        "it may take one payload and one Job, and nothing else");
    require(
        lists == 0 || lists == takesJob.size(),
        "a List means a batch, so its other parameter must be a List too. For one payload that is"
            + " a JSON array, take an array");

    ResolvableType returned = ResolvableType.forMethodReturnType(method, owner);
    require(
        !isPublisher(returned.toClass()), "nobody subscribes to what it returns. Return a future");
    Optional<ResolvableType> future =
        List.of(returned.as(CompletionStage.class), returned.as(Future.class)).stream()
            .filter(type -> !type.equals(ResolvableType.NONE))
            .findFirst();
    require(
        future.isPresent()
            || !(AnnotatedElementUtils.hasAnnotation(method, Async.class)
                || AnnotatedElementUtils.hasAnnotation(owner, Async.class)),
        "with @Async it would be acked before it has run. Drop that, or return a future");
    Class<?> result = future.map(ResolvableType::getGeneric).orElse(returned).resolve(Void.class);
    require(
        lists == 0 || result == void.class || result == Void.class || result == List.class,
        "for a batch it must return nothing, or a List with a result for each");
    return new WorkerSignature(takesJob, payload, lists > 0, future.isPresent());
  }

  Object[] arguments(List<Object> payloads, List<Job> jobs) {
    return takesJob.stream()
        .map(isJob -> isJob ? jobs : payloads)
        .map(all -> batch ? List.copyOf(all) : all.get(0))
        .toArray();
  }

  private static boolean isPublisher(Class<?> type) {
    return type == Flow.Publisher.class
        || ClassUtils.getAllInterfacesForClassAsSet(type).stream()
            .flatMap(direct -> Stream.concat(Stream.of(direct), Stream.of(direct.getInterfaces())))
            .anyMatch(
                face ->
                    face == Flow.Publisher.class
                        || face.getName().equals("org.reactivestreams.Publisher"));
  }

  static void require(boolean holds, String problem) {
    if (!holds) {
      throw new IllegalArgumentException(problem);
    }
  }
}
