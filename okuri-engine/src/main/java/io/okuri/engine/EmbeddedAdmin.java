package io.okuri.engine;

import static java.util.Objects.requireNonNull;

import io.okuri.CheckReport;
import io.okuri.Damage;
import io.okuri.Finding;
import io.okuri.QueueAdmin;
import io.okuri.QueueOptions;
import io.okuri.QueueSettings;
import io.okuri.RedriveOptions;
import io.okuri.engine.queue.Operator;
import java.util.List;
import java.util.Map;

/** An operator's calls, each blocking until the loop has answered it. */
final class EmbeddedAdmin implements QueueAdmin {
  private final Bridge bridge;
  private final Operator operator;

  EmbeddedAdmin(Bridge bridge, Operator operator) {
    this.bridge = bridge;
    this.operator = operator;
  }

  @Override
  public QueueSettings settings() {
    return bridge.run(operator::settings);
  }

  @Override
  public QueueSettings configure(QueueOptions options) {
    requireNonNull(options);
    return bridge.run(() -> operator.configure(options));
  }

  @Override
  public void pause() {
    bridge.run(() -> operator.setPaused(true));
  }

  @Override
  public void resume() {
    bridge.run(() -> operator.setPaused(false));
  }

  @Override
  public long purge() {
    return bridge.run(operator::purge);
  }

  @Override
  public void delete() {
    bridge.run(operator::delete);
  }

  @Override
  public List<Finding> status() {
    return bridge.run(operator::status);
  }

  @Override
  public long redrive(RedriveOptions options) {
    requireNonNull(options);
    return bridge.run(() -> operator.redrive(options));
  }

  @Override
  public Map<String, Object> inspect() {
    return bridge.run(operator::inspect);
  }

  @Override
  public CheckReport check() {
    return bridge.run(operator::check);
  }

  @Override
  public List<Damage> repair() {
    return bridge.run(operator::repair);
  }

  @Override
  public long gc() {
    return bridge.run(operator::gc);
  }
}
