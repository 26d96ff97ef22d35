package io.okuri.benchmarks.load;

/**
 * A count of requests to a store. Deletes are left out, since no provider bills them.
 *
 * @param gets reads of every kind
 * @param puts writes, whether or not they were applied
 * @param lists pages of listings
 * @param attempts the writes that were of a manifest
 * @param commits the attempts that were applied
 */
public record Requests(long gets, long puts, long lists, long attempts, long commits) {
  static final Requests NONE = new Requests(0, 0, 0, 0, 0);

  /** All that are billed. */
  public long total() {
    return gets + puts + lists;
  }

  /** 1 if no race was lost. */
  public double attemptsACommit() {
    return (double) attempts / commits;
  }

  /** Those made since an earlier count. */
  public Requests since(Requests earlier) {
    return add(earlier, -1);
  }

  Requests plus(Requests other) {
    return add(other, 1);
  }

  private Requests add(Requests other, int times) {
    return new Requests(
        gets + times * other.gets,
        puts + times * other.puts,
        lists + times * other.lists,
        attempts + times * other.attempts,
        commits + times * other.commits);
  }
}
