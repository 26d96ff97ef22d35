package io.okuri;

import java.time.Duration;
import java.util.function.Consumer;

/** Two listeners as one. */
record ListenerPair(OkuriListener first, OkuriListener second) implements OkuriListener {
  @Override
  public void onFault(QueueName queue, OkuriException fault) {
    tell(listener -> listener.onFault(queue, fault));
  }

  @Override
  public void onHandlerFailure(QueueName queue, QueuedMessage message, Throwable failure) {
    tell(listener -> listener.onHandlerFailure(queue, message, failure));
  }

  @Override
  public void onLeaseLost(QueueName queue, int messages) {
    tell(listener -> listener.onLeaseLost(queue, messages));
  }

  @Override
  public void onDeadLetters(QueueName queue, int messages) {
    tell(listener -> listener.onDeadLetters(queue, messages));
  }

  @Override
  public void onCommit(QueueName queue, boolean won) {
    tell(listener -> listener.onCommit(queue, won));
  }

  @Override
  public void onRequest(Request kind, Duration took, boolean failed) {
    tell(listener -> listener.onRequest(kind, took, failed));
  }

  @Override
  public void onPeerForward(QueueName queue) {
    tell(listener -> listener.onPeerForward(queue));
  }

  @Override
  public void onPeerFallback(QueueName queue) {
    tell(listener -> listener.onPeerFallback(queue));
  }

  @Override
  public void onCoordinatorChange(String address, boolean thisNode) {
    tell(listener -> listener.onCoordinatorChange(address, thisNode));
  }

  @Override
  public void onPeerFault(OkuriException fault) {
    tell(listener -> listener.onPeerFault(fault));
  }

  private void tell(Consumer<OkuriListener> event) {
    try {
      event.accept(first);
    } finally {
      event.accept(second);
    }
  }
}
