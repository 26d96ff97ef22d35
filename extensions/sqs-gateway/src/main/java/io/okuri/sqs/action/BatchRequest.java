package io.okuri.sqs.action;

import static java.util.Comparator.comparingInt;

import io.okuri.QueueNotFoundException;
import io.okuri.sqs.protocol.ErrorTranslator;
import io.okuri.sqs.protocol.Fields;
import io.okuri.sqs.protocol.SqsError;
import io.okuri.sqs.protocol.SqsErrorException;
import io.okuri.sqs.protocol.SqsLimits;
import io.okuri.sqs.util.Futures;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.function.Function;
import java.util.regex.Pattern;

/** The entries of a batch request, each of which succeeds or fails alone. */
final class BatchRequest {
  private static final Pattern ID = Pattern.compile("[A-Za-z0-9_-]{1,80}");

  /** The errors that are no entry's fault. After the first, a change may have been made. */
  private static final List<SqsError> RETRYABLE =
      List.of(SqsError.INTERNAL_FAILURE, SqsError.UNAVAILABLE, SqsError.THROTTLED);

  private final List<Fields> entries;

  BatchRequest(Fields input) {
    this.entries = input.objects("Entries");
    if (entries.isEmpty()) {
      throw SqsError.EMPTY_BATCH.because("There should be at least one entry in the request.");
    }
    if (entries.size() > SqsLimits.BATCH_ENTRIES) {
      throw SqsError.TOO_MANY_ENTRIES.because(
          "A batch may have 10 entries at most. You have sent " + entries.size() + ".");
    }
    Set<String> ids = new HashSet<>();
    for (Fields entry : entries) {
      String id = entry.optionalText("Id").orElse("");
      if (!ID.matcher(id).matches()) {
        throw SqsError.INVALID_BATCH_ID.because(
            "An entry's id must be 1 to 80 letters, digits, hyphens or underscores.");
      }
      if (!ids.add(id)) {
        throw SqsError.BATCH_IDS_NOT_DISTINCT.because("The id " + id + " is repeated.");
      }
    }
  }

  List<Fields> entries() {
    return entries;
  }

  /** Starts something for each entry, in order. */
  <T> List<CompletableFuture<T>> each(Function<Fields, CompletableFuture<T>> start) {
    return entries.stream().map(entry -> Futures.attempt(() -> start.apply(entry))).toList();
  }

  /** The reply, given an outcome for each entry. */
  CompletableFuture<Map<String, Object>> reply(
      List<CompletableFuture<Map<String, Object>>> outcomes, ErrorTranslator errors) {
    return Futures.allOver(outcomes)
        .thenApply(
            over -> {
              List<Map<String, Object>> successful = new ArrayList<>();
              List<Map<String, Object>> failed = new ArrayList<>();
              List<SqsErrorException> refusals = new ArrayList<>();
              for (int i = 0; i < entries.size(); i++) {
                Map<String, Object> result = new HashMap<>();
                result.put("Id", entries.get(i).text("Id"));
                try {
                  result.putAll(outcomes.get(i).join());
                  successful.add(result);
                } catch (CompletionException e) {
                  SqsErrorException refusal = errors.explain(e);
                  refusals.add(refusal);
                  result.put("SenderFault", !RETRYABLE.contains(refusal.error()));
                  result.put("Code", refusal.error().code());
                  result.put("Message", refusal.reason());
                  failed.add(result);
                }
              }
              if (successful.isEmpty()) {
                failWholeUnlessEntriesAreAtFault(refusals);
              }
              Map<String, Object> reply = new LinkedHashMap<>();
              reply.put("Successful", successful);
              reply.put("Failed", failed);
              reply.values().removeIf(List.of()::equals);
              return reply;
            });
  }

  /** SDKs retry a request that failed, but never an entry. */
  private static void failWholeUnlessEntriesAreAtFault(List<SqsErrorException> refusals) {
    if (refusals.stream().anyMatch(refusal -> refusal.error() == SqsError.NO_SUCH_QUEUE)) {
      throw new QueueNotFoundException("the queue has been deleted");
    }
    Optional<SqsErrorException> gravest =
        refusals.stream()
            .filter(refusal -> RETRYABLE.contains(refusal.error()))
            .min(comparingInt(refusal -> RETRYABLE.indexOf(refusal.error())));
    if (gravest.isPresent()) {
      throw gravest.get();
    }
  }
}
