package io.okuri.engine;

import static java.util.Objects.requireNonNull;

import io.okuri.CheckReport;
import io.okuri.Damage;
import io.okuri.QueueAdmin;
import io.okuri.QueueOptions;
import io.okuri.QueueSettings;
import io.okuri.engine.model.Settings;
import io.okuri.engine.queue.Operator;
import java.util.List;
import java.util.Map;
import java.util.function.UnaryOperator;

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
    return change(settings -> Settings.apply(options, settings));
  }

  @Override
  public void pause() {
    change(settings -> Settings.paused(true, settings));
  }

  @Override
  public void resume() {
    change(settings -> Settings.paused(false, settings));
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

  private QueueSettings change(UnaryOperator<QueueSettings> change) {
    return bridge.run(() -> operator.configure(change));
  }
}
