"""Sends, receives, redelivers and deletes with boto3. Arguments: endpoint, key id, secret."""

import sys
import urllib.request

import boto3

endpoint, key_id, secret = sys.argv[1:]
sqs = boto3.client(
    "sqs",
    endpoint_url=endpoint,
    region_name="eu-west-1",
    aws_access_key_id=key_id,
    aws_secret_access_key=secret,
)
body = '<a href="x">&amp; 送り 📦</a>\r\n]]> 1+1%'
attributes = {"image": {"DataType": "Binary", "BinaryValue": b"\x00\xff"}}

url = sqs.create_queue(QueueName="jobs", tags={"team": "a&b"})["QueueUrl"]
assert sqs.list_queue_tags(QueueUrl=url)["Tags"] == {"team": "a&b"}
sqs.send_message(QueueUrl=url, MessageBody=body, MessageAttributes=attributes)


def receive():
    reply = sqs.receive_message(
        QueueUrl=url, MaxNumberOfMessages=10, AttributeNames=["All"], MessageAttributeNames=["All"]
    )
    return reply.get("Messages", [])


[first] = receive()
assert (first["Body"], first["MessageAttributes"]) == (body, attributes), first
assert receive() == []
sqs.change_message_visibility(QueueUrl=url, ReceiptHandle=first["ReceiptHandle"], VisibilityTimeout=0)
[again] = receive()
assert again["Attributes"]["ApproximateReceiveCount"] == "2", again
sqs.delete_message(QueueUrl=url, ReceiptHandle=again["ReceiptHandle"])

sent = sqs.send_message_batch(QueueUrl=url, Entries=[{"Id": "a", "MessageBody": "batched"}])
assert "Failed" not in sent, sent
presigned = sqs.generate_presigned_url("send_message", {"QueueUrl": url, "MessageBody": body}, HttpMethod="GET")
urllib.request.urlopen(presigned).close()
rest = receive()
assert [message["Body"] for message in rest] == ["batched", body], rest
sqs.delete_message_batch(
    QueueUrl=url, Entries=[{"Id": m["MessageId"], "ReceiptHandle": m["ReceiptHandle"]} for m in rest]
)

try:
    sqs.get_queue_url(QueueName="absent")
    sys.exit("a queue that does not exist was found")
except sqs.exceptions.QueueDoesNotExist:
    pass
