package io.okuri.sqs.action;

import io.okuri.sqs.mapping.QueueAttributes;
import io.okuri.sqs.move.MoveTaskRunner;
import io.okuri.sqs.protocol.ActionRequest;
import io.okuri.sqs.protocol.ErrorTranslator;
import io.okuri.sqs.protocol.SqsError;
import io.okuri.sqs.protocol.SqsText;
import io.okuri.sqs.state.GatewayMetrics;
import io.okuri.sqs.state.QueueCache;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.CompletableFuture;

/** Every action that the gateway has, by its name in SQS. */
public final class ActionTable {
  /** Gives the members of the reply. */
  interface Action {
    CompletableFuture<Map<String, Object>> start(ActionRequest call);
  }

  private final Map<String, Action> byName = new HashMap<>();

  public ActionTable(
      QueueCache queues,
      QueueAttributes attributes,
      ReceiveAction receiveAction,
      MoveTaskRunner moves,
      ErrorTranslator errors,
      GatewayMetrics metrics) {
    QueueLifecycleActions lifecycle = new QueueLifecycleActions(queues, attributes);
    byName.put("CreateQueue", lifecycle::create);
    byName.put("DeleteQueue", lifecycle::delete);
    byName.put("GetQueueUrl", lifecycle::url);
    byName.put("ListQueues", lifecycle::list);
    byName.put("ListDeadLetterSourceQueues", lifecycle::deadLetterSources);

    QueueAdminActions admin = new QueueAdminActions(queues, attributes);
    byName.put("PurgeQueue", admin::purge);
    byName.put("GetQueueAttributes", admin::attributes);
    byName.put("SetQueueAttributes", admin::setAttributes);
    byName.put("ListQueueTags", admin::tags);
    byName.put("TagQueue", admin::tag);
    byName.put("UntagQueue", admin::untag);

    SendActions sends = new SendActions(queues, errors, metrics);
    byName.put("SendMessage", sends::send);
    byName.put("SendMessageBatch", sends::sendBatch);

    byName.put("ReceiveMessage", receiveAction::receive);

    ReceiptActions receipts = new ReceiptActions(queues, errors, metrics);
    byName.put("DeleteMessage", receipts::delete);
    byName.put("DeleteMessageBatch", receipts::deleteBatch);
    byName.put("ChangeMessageVisibility", receipts::changeVisibility);
    byName.put("ChangeMessageVisibilityBatch", receipts::changeVisibilityBatch);

    MoveTaskActions tasks = new MoveTaskActions(queues, moves);
    byName.put("StartMessageMoveTask", tasks::start);
    byName.put("ListMessageMoveTasks", tasks::list);
    byName.put("CancelMessageMoveTask", tasks::cancel);
  }

  public boolean has(String name) {
    return byName.containsKey(name);
  }

  public CompletableFuture<Map<String, Object>> start(String name, ActionRequest call) {
    if (name.equals("AddPermission") || name.equals("RemovePermission")) {
      throw SqsError.UNSUPPORTED.because(
          "Permissions are unsupported. Every key may do everything.");
    }
    Action action = byName.get(name);
    if (action == null) {
      throw SqsError.INVALID_ACTION.because(
          "The action " + SqsText.quoted(name) + " is not valid for this endpoint.");
    }
    return action.start(call);
  }
}
