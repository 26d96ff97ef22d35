package io.okuri.spring;

import io.okuri.Handler;
import io.okuri.Job;
import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Calls a bean's method for each message of a queue, which is created if need be.
 *
 * <pre>
 * &#64;OkuriWorker(queue = "ocr", concurrency = 8)
 * Text recognise(Scan scan, Job job) { ... }
 * </pre>
 *
 * <p>The method may take the payload and the {@link Job}, in either order. The body is read as JSON
 * into the payload's type, but a {@code String} or a {@code byte[]} gets it as it is. What the
 * method returns, or its future gives, is the job's result. What it throws counts as for any {@link
 * Handler}.
 *
 * <p>A method that takes a {@code List} of payloads, of jobs, or both is given batches. It returns
 * nothing, or a list with a result for each.
 *
 * <p>Text attributes may hold <code>${...}</code> placeholders.
 */
@Documented
@Target(ElementType.METHOD)
@Retention(RetentionPolicy.RUNTIME)
public @interface OkuriWorker {
  /** The queue's name. */
  String queue();

  /** How many calls may run at once on each replica. With 0, the properties decide. */
  int concurrency() default 0;

  /** The most messages of a batch. With 0, the properties decide. */
  int batchSize() default 0;

  /**
   * The name of a consumer in the inbox. If it is set, the method runs in a transaction that also
   * records the message, and is not called for a repeat. It must then take no batch, and return no
   * future.
   */
  String inbox() default "";
}
