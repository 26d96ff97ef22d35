package io.okuri.examples.documents;

import static io.okuri.examples.documents.DocumentsApplication.QUEUE;

import io.okuri.JobChange;
import io.okuri.JobStatus;
import io.okuri.spring.OkuriTemplate;
import java.net.URI;
import java.time.Duration;
import java.util.Map;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import org.jspecify.annotations.Nullable;
import org.springframework.http.HttpStatus;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.DeleteMapping;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.PostMapping;
import org.springframework.web.bind.annotation.RequestBody;
import org.springframework.web.bind.annotation.RequestMapping;
import org.springframework.web.bind.annotation.RequestParam;
import org.springframework.web.bind.annotation.RestController;

/** A real service would take the tenant from a login, and check that a job is the caller's. */
@RestController
@RequestMapping("/documents")
class DocumentController {
  private static final int LONGEST_WAIT_SECONDS = 20;

  record Status(
      JobStatus.State state, int progress, @Nullable Analysis analysis, @Nullable String error) {}

  private final OkuriTemplate okuri;

  DocumentController(OkuriTemplate okuri) {
    this.okuri = okuri;
  }

  /** Tenants take turns, so one that sends thousands delays only itself. */
  @PostMapping
  ResponseEntity<Map<String, UUID>> submit(
      @RequestBody Document document, @RequestParam(defaultValue = "anonymous") String tenant) {
    UUID id = okuri.send(QUEUE, document, message -> message.withTenant(tenant)).id();
    return ResponseEntity.accepted()
        .location(URI.create("/documents/" + id))
        .body(Map.of("id", id));
  }

  /** Waits some seconds for the job's end, and holds no thread meanwhile. */
  @GetMapping("/{id}")
  CompletableFuture<ResponseEntity<Status>> status(
      @PathVariable UUID id, @RequestParam(defaultValue = "0") int wait) {
    return okuri
        .awaitJob(QUEUE, id, Duration.ofSeconds(Math.max(0, Math.min(wait, LONGEST_WAIT_SECONDS))))
        .thenApply(job -> ResponseEntity.of(job.map(this::statusOf)));
  }

  @DeleteMapping("/{id}")
  ResponseEntity<Map<String, JobChange.Outcome>> cancel(@PathVariable UUID id) {
    JobChange.Outcome outcome = okuri.cancel(QUEUE, id).outcome();
    HttpStatus status =
        switch (outcome) {
          case CANCELLED -> HttpStatus.OK;
          case SIGNALLED -> HttpStatus.ACCEPTED;
          case NOT_FOUND -> HttpStatus.NOT_FOUND;
          default -> HttpStatus.CONFLICT;
        };
    return ResponseEntity.status(status).body(Map.of("outcome", outcome));
  }

  private Status statusOf(JobStatus job) {
    return new Status(
        job.state(),
        job.state() == JobStatus.State.SUCCEEDED ? 100 : job.progress().orElse(0),
        okuri.result(job, Analysis.class).orElse(null),
        job.error().orElse(null));
  }
}
