package io.okuri.spring;

import io.okuri.Job;
import io.okuri.Schedule;
import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;

/**
 * Calls a bean's method at each time of a schedule, on one of the application's replicas. A run is
 * a job: it is retried, and may become a dead letter. The method may take its {@link Job}.
 *
 * <pre>
 * &#64;OkuriScheduled(cron = "0 3 * * *", zone = "Europe/Paris")
 * void cleanUp() { ... }
 * </pre>
 *
 * <p>Text attributes may hold <code>${...}</code> placeholders.
 */
@Documented
@Target(ElementType.METHOD)
@Retention(RetentionPolicy.RUNTIME)
public @interface OkuriScheduled {
  /**
   * As for {@link Schedule#cron(String)}, or {@code -} to turn the job off. If both the day of the
   * month and the day of the week are restricted, either may match, where Spring's
   * {@code @Scheduled} needs both.
   */
  String cron() default "";

  /** The time zone of {@link #cron}: UTC by default. */
  String zone() default "";

  /** An interval such as {@code 5m}, in place of {@link #cron}. See {@link Schedule#every}. */
  String every() default "";

  /** The schedule's name: by default the class's simple name, a dot and the method's name. */
  String name() default "";

  /** See {@link Schedule#withOverlap}. */
  boolean overlap() default false;

  /** See {@link Schedule#withCatchUp}. */
  boolean catchUp() default true;
}
