package io.okuri.conformance;

import static java.util.Objects.requireNonNull;

import io.okuri.spi.ConditionalObjectStore;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Stream;

/** Where a run gets its clients, which decides the rules that it can check. */
record ClientFactories(
    Supplier<? extends ConditionalObjectStore> ordinary,
    Map<FailureHook, Supplier<? extends ConditionalObjectStore>> hooks,
    Optional<ProxiedClients> proxied) {

  static ClientFactories of(Supplier<? extends ConditionalObjectStore> ordinary) {
    return new ClientFactories(requireNonNull(ordinary), Map.of(), Optional.empty());
  }

  ClientFactories with(FailureHook hook, Supplier<? extends ConditionalObjectStore> factory) {
    Map<FailureHook, Supplier<? extends ConditionalObjectStore>> more = new HashMap<>(hooks);
    more.put(hook, factory);
    return new ClientFactories(ordinary, Map.copyOf(more), proxied);
  }

  ClientFactories with(Optional<ProxiedClients> other) {
    return new ClientFactories(ordinary, hooks, other);
  }

  ConditionalObjectStore open() {
    return requireNonNull(ordinary.get(), "the factory gave no client");
  }

  ConditionalObjectStore open(FailureHook hook) {
    return requireNonNull(requireNonNull(hooks.get(hook)).get(), "the hook gave no client");
  }

  /** Every required rule, and the optional ones whose hook is here. */
  List<RuleCheck> checks() {
    return Rulebook.CHECKS.stream().filter(this::canRun).toList();
  }

  /** What a run with these clients leaves open: the rules that it cannot check come first. */
  List<String> caveats() {
    Stream<String> unchecked =
        Rulebook.CHECKS.stream()
            .filter(check -> !canRun(check))
            .map(
                check ->
                    "Not checked, for want of %s: %s."
                        .formatted(check.hook().orElseThrow(), check.rule()));
    return Stream.concat(unchecked, Rulebook.CAVEATS.stream()).toList();
  }

  boolean canRun(RuleCheck check) {
    return check
        .hook()
        .map(
            hook ->
                hook instanceof FailureHook failing
                    ? hooks.containsKey(failing)
                    : proxied.isPresent())
        .orElse(true);
  }
}
