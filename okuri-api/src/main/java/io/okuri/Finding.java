package io.okuri;

/**
 * One thing that an examination of a store or a queue showed.
 *
 * @param subject what was looked at, in a word or two: {@code versioning}, say. Like the detail it
 *     is for people, and may change
 * @param detail one line that says what was seen and, if that is bad, what to do
 */
public record Finding(Severity severity, String subject, String detail) {
  /** How much a finding matters. */
  public enum Severity {
    /** As it should be. */
    OK,
    /** It could not be looked at: the credentials may not, or the server does not say. */
    UNSEEN,
    /** Messages are safe, but may be slower or dearer than they need be. */
    WARNING,
    /** Messages are stopped, or could be lost, until someone acts. */
    FAILURE
  }
}
