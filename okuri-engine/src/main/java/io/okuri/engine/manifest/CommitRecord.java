package io.okuri.engine.manifest;

/**
 * One attempt to write a manifest. The writer and its count of attempts are the commit's id.
 *
 * @param sequence its place in the shard's history, from 0
 * @param busy whether the writer expects to commit again at once. A hint for taking turns
 * @param name what to call the writer's node when telling a person
 */
public record CommitRecord(long writer, long attempt, long sequence, boolean busy, String name) {}
