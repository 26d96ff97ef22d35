package io.okuri.sqs;

import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;

/** Every action that the gateway has, by its name in SQS. */
final class Actions {
  /** Gives the members of the reply. */
  interface Action {
    CompletableFuture<Map<String, Object>> start(Call call);
  }

  private final Map<String, Action> byName = new HashMap<>();

  Actions(Queues queues, Receives receives, Failures failures, Metrics metrics) {
    Catalog catalog = new Catalog(queues);
    byName.put("CreateQueue", catalog::create);
    byName.put("DeleteQueue", catalog::delete);
    byName.put("GetQueueUrl", catalog::url);
    byName.put("ListQueues", catalog::list);
    byName.put("ListDeadLetterSourceQueues", catalog::deadLetterSources);

    Administration administration = new Administration(queues);
    byName.put("PurgeQueue", administration::purge);
    byName.put("GetQueueAttributes", administration::attributes);
    byName.put("SetQueueAttributes", administration::setAttributes);
    byName.put("ListQueueTags", administration::tags);
    byName.put("TagQueue", administration::tag);
    byName.put("UntagQueue", administration::untag);

    Sends sends = new Sends(queues, failures, metrics);
    byName.put("SendMessage", sends::send);
    byName.put("SendMessageBatch", sends::sendBatch);

    byName.put("ReceiveMessage", receives::receive);

    Receipts receipts = new Receipts(queues, failures, metrics);
    byName.put("DeleteMessage", receipts::delete);
    byName.put("DeleteMessageBatch", receipts::deleteBatch);
    byName.put("ChangeMessageVisibility", receipts::changeVisibility);
    byName.put("ChangeMessageVisibilityBatch", receipts::changeVisibilityBatch);
  }

  boolean has(String name) {
    return byName.containsKey(name);
  }

  CompletableFuture<Map<String, Object>> start(String name, Supplier<Call> call) {
    Action action = byName.get(name);
    if (action == null) {
      throw SqsError.UNSUPPORTED.because("The action " + Text.quoted(name) + " is unsupported.");
    }
    return action.start(call.get());
  }
}
