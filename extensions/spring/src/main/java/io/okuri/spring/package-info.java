/**
 * okuri in Spring Boot: {@link OkuriWorker} and {@link OkuriScheduled} on methods, and {@link
 * OkuriTemplate} to send. Of the packages below this one, only {@code test} is API.
 */
@NullMarked
package io.okuri.spring;

import org.jspecify.annotations.NullMarked;
