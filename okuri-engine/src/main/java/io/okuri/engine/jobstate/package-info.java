/** What a shard remembers of jobs: the records of finished ones, and schedules. */
@NullMarked
package io.okuri.engine.jobstate;

import org.jspecify.annotations.NullMarked;
