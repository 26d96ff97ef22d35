package io.okuri.conformance;

import java.util.List;

/** Every rule. A new one goes at the end, since reports and {@code doctor} cite the numbers. */
final class Rulebook {
  static final List<RuleCheck> CHECKS =
      List.of(
          new RuleCheck(
              1,
              "a create of an existing key is refused",
              "a second node could overwrite a queue's first commits",
              WriteRules::createOfExistingKey),
          new RuleCheck(
              2,
              "a replace with a stale version is refused",
              "a slow node would undo the sends and acks committed since its last read",
              WriteRules::staleReplace),
          new RuleCheck(
              3,
              "one winner among racing creates",
              "two nodes would each be told that their commit is durable, and one would be lost",
              RaceRules::creates),
          new RuleCheck(
              4,
              "one winner among racing replaces",
              "sends would be lost, and one message claimed by two receivers",
              RaceRules::replaces),
          new RuleCheck(
              5,
              "a refused write changes nothing",
              "the loser of a race would damage the winner's commit",
              WriteRules::refusalChangesNothing),
          new RuleCheck(
              6,
              "a replace with the current version is applied, whichever call gave that version",
              "a node that learned a version from a read could never commit",
              WriteRules::currentReplace),
          new RuleCheck(
              7,
              "different bytes at one key never share a version",
              "a stale write would pass for a current one",
              WriteRules::distinctVersions),
          new RuleCheck(
              8,
              "a read reflects every write that has finished",
              "a node would miss durable messages, or take the store for one that was restored",
              ReadRules::afterWrite),
          new RuleCheck(
              9,
              "a deleted key is gone at once, and can be created again",
              "what was purged would still be readable, and swept again and again",
              ReadRules::afterDelete),
          new RuleCheck(
              10,
              "a read during a write gives the old or the new object, whole, with its own version",
              "old bytes with the new version would let a node overwrite a commit that it never saw",
              RaceRules::readsDuringWrite),
          new RuleCheck(
              11,
              "a conditional read gives the object if it has changed",
              "receivers poll this way, and would never see a new message",
              ReadRules::conditional),
          new RuleCheck(
              12,
              "a key that was never written reads as absent",
              "that is how a node finds that a queue or a commit does not exist yet",
              ReadRules::absentKey),
          new RuleCheck(
              13,
              "a body comes back exactly, from empty to 17 MiB",
              "a segment is binary, and holds messages of up to 16 MiB",
              ContentRules::bodies),
          new RuleCheck(
              14,
              "a range gives exactly its bytes, cut short at the object's end",
              "messages are read from a segment by range",
              ContentRules::ranges),
          new RuleCheck(
              15,
              "an array is left alone once it has been handed over",
              "the engine caches what it has read, and sends the same bytes again after a timeout",
              ContentRules::arrays),
          new RuleCheck(
              16,
              "every legal key names an object of its own",
              "queue names are parts of keys, and Jobs is not jobs",
              KeyRules::oddKeys),
          new RuleCheck(
              17,
              "a delete removes exactly its keys, however many, present or not",
              "a sweep deletes in bulk beside live segments, and two nodes may sweep at once",
              KeyRules::deletes),
          new RuleCheck(
              18,
              "a listing has exactly the keys under its prefix, at any depth",
              "queues and abandoned uploads are found by listing",
              KeyRules::listing),
          new RuleCheck(
              19,
              "the pages of a listing miss no key, even while earlier ones are deleted",
              "a sweep deletes as it lists, and what it misses is billed for ever",
              KeyRules::paging),
          new RuleCheck(
              20,
              "many threads can share one client",
              "a node makes all its requests through one client, many at a time",
              ClientRules::threads),
          new RuleCheck(
              21,
              "the declared limits are constant, and a writer that keeps to them is not throttled",
              "a queue's ring of manifests is sized from them once and for all",
              ClientRules::limits),
          new RuleCheck(
              22,
              "closing a client, even twice, harms no object and no other client",
              "nodes come and go while others work",
              ClientRules::closing),
          new RuleCheck(
              23,
              "the store names its server, and knows of no setting that would lose messages",
              "a certificate is for one server, and an expiry rule deletes live messages",
              ClientRules::description),
          new RuleCheck(
              24,
              "a queue run by several nodes delivers and acks each message once",
              "this is what the other rules are for",
              QueueRule::severalNodes),
          new RuleCheck(
              25,
              "being denied is never reported as an absent key",
              "a node whose credentials ran out would take a queue for deleted, or a segment for lost",
              FailureHook.DENIED,
              FailureRules::neverAbsent),
          new RuleCheck(
              26,
              "a missing bucket is never reported as an absent key",
              "a mistyped bucket would pass for one with no queues",
              FailureHook.MISSING_BUCKET,
              FailureRules::neverAbsent),
          new RuleCheck(
              27,
              "a write that lost its reply neither throws if it landed nor passes for applied if it did not",
              "a node would take a stored message for unsent and delete its body, or take a lost one for stored",
              Hook.Proxy.CLIENT,
              (context, hook) -> LostReplyRule.neverMisreported(context)));

  /** The promises of the SPI that no experiment on a healthy store can test. */
  static final List<String> CAVEATS =
      List.of(
          "An applied write may not survive a crash or a power cut.",
          "Conditions may not hold while the server has lost disks or peers.",
          "When a reply is lost, the adapter may repeat a conditional write.",
          "A write may be misreported after a timeout, or after a server error in any protocol but plain HTTP.",
          "When the server stalls, a call may have no deadline.",
          "Closing the store may close a client that was lent to it.",
          "Asking for the store's limits may make a request, and describing it may write.",
          "The server may lose a race too seldom for this run to have seen it.");

  private Rulebook() {}
}
