package io.okuri;

/**
 * An object in the bucket is missing, or is not what was written. If the cause is a {@link
 * StoreException} it may be sound, but the store refuses to read it, as when it has been archived.
 */
public final class DamagedObjectException extends OkuriException {
  private final String key;
  private final String problem;

  /** The object at {@code key} has the {@code problem}. */
  public DamagedObjectException(String key, String problem) {
    super("the object " + key + " is damaged: " + problem);
    this.key = key;
    this.problem = problem;
  }

  /** The object's key, relative to the store's prefix. */
  public String key() {
    return key;
  }

  /** What is wrong with it. */
  public String problem() {
    return problem;
  }
}
