package io.okuri.spring.test;

import java.lang.annotation.Documented;
import java.lang.annotation.ElementType;
import java.lang.annotation.Inherited;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import org.springframework.boot.autoconfigure.ImportAutoConfiguration;
import org.springframework.context.annotation.Import;
import org.springframework.test.context.TestPropertySource;

/**
 * On a Spring Boot test: gives the application a store in memory and a clock that stands still, and
 * starts no worker and no relay. Jobs run only when the test asks its {@link OkuriTester}.
 */
@Documented
@Inherited
@Target(ElementType.TYPE)
@Retention(RetentionPolicy.RUNTIME)
@Import(TesterConfiguration.class)
@ImportAutoConfiguration // For a slice, such as @WebMvcTest. Each starter lists what it needs.
@TestPropertySource(properties = {"okuri.linger=0", "okuri.peers=", "okuri.outbox.relay=false"})
public @interface AutoConfigureOkuri {}
