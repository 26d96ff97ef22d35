package io.okuri.sqs.protocol;

/** The errors that the gateway gives, with the names and statuses that SQS has for them. */
public enum SqsError {
  ACCESS_DENIED("AccessDeniedException", "AccessDenied", 403),
  BATCH_IDS_NOT_DISTINCT(
      "BatchEntryIdsNotDistinct", "AWS.SimpleQueueService.BatchEntryIdsNotDistinct", 400),
  BATCH_TOO_LONG("BatchRequestTooLong", "AWS.SimpleQueueService.BatchRequestTooLong", 400),
  EMPTY_BATCH("EmptyBatchRequest", "AWS.SimpleQueueService.EmptyBatchRequest", 400),
  EMPTY_VALUE("EmptyValue", 400),
  INCOMPLETE_SIGNATURE("IncompleteSignature", 400),
  INTERNAL_FAILURE("InternalFailure", 500),
  INVALID_ACTION("InvalidAction", 400),
  INVALID_ADDRESS("InvalidAddress", 404),
  INVALID_ATTRIBUTE_NAME("InvalidAttributeName", 400),
  INVALID_ATTRIBUTE_VALUE("InvalidAttributeValue", 400),
  INVALID_BATCH_ID("InvalidBatchEntryId", "AWS.SimpleQueueService.InvalidBatchEntryId", 400),
  INVALID_CONTENTS("InvalidMessageContents", 400),
  INVALID_PARAMETER("InvalidParameterValueException", "InvalidParameterValue", 400),
  INVALID_RECEIPT("ReceiptHandleIsInvalid", 404),
  MALFORMED("SerializationException", "MalformedInput", 400),
  MISSING_ACTION("MissingAction", 400),
  MISSING_PARAMETER("MissingRequiredParameterException", "MissingParameter", 400),
  MISSING_SIGNATURE("MissingAuthenticationToken", 403),

  NO_SUCH_QUEUE("QueueDoesNotExist", "AWS.SimpleQueueService.NonExistentQueue", 400),
  NO_SUCH_RESOURCE("ResourceNotFoundException", 404),
  QUEUE_EXISTS("QueueNameExists", "QueueAlreadyExists", 400),
  REQUEST_EXPIRED("RequestExpired", 400),
  REQUEST_TIMEOUT("RequestTimeoutException", 408),
  REQUEST_TOO_LARGE("RequestEntityTooLargeException", 413),
  THROTTLED("RequestThrottled", 403),
  TOO_MANY_ENTRIES(
      "TooManyEntriesInBatchRequest", "AWS.SimpleQueueService.TooManyEntriesInBatchRequest", 400),
  UNAVAILABLE("ServiceUnavailable", 503),
  UNKNOWN_KEY("InvalidClientTokenId", 403),
  UNSUPPORTED("UnsupportedOperation", "AWS.SimpleQueueService.UnsupportedOperation", 400),
  WRONG_SIGNATURE("SignatureDoesNotMatch", 403);

  private final String shape;
  private final String code;
  private final int status;

  SqsError(String shape, int status) {
    this(shape, shape, status);
  }

  SqsError(String shape, String code, int status) {
    this.shape = shape;
    this.code = code;
    this.status = status;
  }

  /** The name by which an SDK picks an exception's class. */
  String shape() {
    return shape;
  }

  /** Its name in the Query protocol, which applications compare with in either. */
  public String code() {
    return code;
  }

  int status() {
    return status;
  }

  String fault() {
    return status < 500 ? "Sender" : "Receiver";
  }

  public SqsErrorException because(String reason) {
    return new SqsErrorException(this, reason);
  }
}
